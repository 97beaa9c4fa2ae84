# Add to .gitlab-ci.yml.
kernels:
  image: golang:1.26
  script:
    - go install github.com/ptxtool/ptxtool/cmd/ptxtool@latest
    - make kernels # whatever makes your compiler write its PTX
    - ptxtool gate --baseline ptx.baseline --report junit=gate.xml build/ptx tests/launches
  artifacts:
    when: always
    reports:
      junit: gate.xml

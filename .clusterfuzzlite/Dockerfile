FROM gcr.io/oss-fuzz-base/base-builder-go
COPY . $SRC/ptxtool
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/ptxtool

package gate

import (
	"encoding/xml"
	"strings"
)

type (
	junitSuite struct {
		XMLName  xml.Name    `xml:"testsuite"`
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		Failure *junitFailure `xml:"failure"`
	}
	junitFailure struct {
		Type    string `xml:"type,attr"`
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// JUnit returns the report as a JUnit test suite, with a test case for each file.
func (r *Report) JUnit() []byte {
	suite := junitSuite{Name: "ptxtool gate", Tests: len(r.Checks)}
	for _, check := range r.Checks {
		c := junitCase{Class: "ptxtool.gate", Name: check.File}
		if len(check.Failures) > 0 {
			var lines []string
			for _, d := range check.Failures {
				lines = append(lines, d.String())
			}
			suite.Failures++
			c.Failure = &junitFailure{string(check.Failures[0].Code), check.Failures[0].Message, strings.Join(lines, "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, _ := xml.MarshalIndent(suite, "", "  ") // these types always encode
	return []byte(xml.Header + string(text) + "\n")
}

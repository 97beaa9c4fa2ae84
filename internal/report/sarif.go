package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// The part of SARIF 2.1.0 that code-scanning services read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID diag.Code `json:"id"`
	}
	sarifResult struct {
		RuleID    diag.Code       `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifMessage    `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Message sarifMessage `json:"message,omitzero"`
	}
)

func writeSARIF(out io.Writer, list diag.List) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	rules := []sarifRule{}
	for _, d := range list {
		if !slices.Contains(rules, sarifRule{d.Code}) {
			rules = append(rules, sarifRule{d.Code})
		}
		result := sarifResult{RuleID: d.Code, Level: d.Severity.String(), Message: plainMessage(fullMessage(d))}
		if d.File != "" {
			result.Locations = []sarifLocation{locate(d.Location)}
		}
		for i, related := range d.Related {
			location := locate(related.Location)
			location.ID, location.Message = i+1, plainMessage(related.Message)
			result.Related = append(result.Related, location)
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "ptxtool", rules
	encoder := NewJSONEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// plainMessage keeps text from being read as a placeholder (SARIF 3.11.5) or a link (3.11.6).
func plainMessage(text string) sarifMessage {
	return sarifMessage{strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`).Replace(text)}
}

func locate(at diag.Location) (location sarifLocation) {
	uri := url.URL{Path: filepath.ToSlash(at.File)}
	if filepath.IsAbs(at.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine, location.Physical.Region.StartColumn = at.Line, at.Column
	if at.Column > 0 && at.Column <= len(at.Excerpt) {
		location.Physical.Region.StartColumn = utf8.RuneCountInString(at.Excerpt[:at.Column-1]) + 1
	}
	return location
}

package report

import (
	"encoding/json"
	"io"

	"github.com/ptxtool/ptxtool/ast/diag"
)

type jsonPosition struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonRelated struct {
	jsonPosition
	Message string `json:"message"`
}

type jsonDiagnostic struct {
	jsonPosition
	Severity string        `json:"severity"`
	Code     diag.Code     `json:"code"`
	Message  string        `json:"message"`
	Remedy   string        `json:"remedy,omitempty"`
	Origin   jsonPosition  `json:"origin,omitzero"`
	Related  []jsonRelated `json:"related,omitempty"`
}

func writeJSON(out io.Writer, d diag.Diagnostic) error {
	object := jsonDiagnostic{
		jsonPosition: jsonPosition(d.Position), Severity: d.Severity.String(), Code: d.Code,
		Message: d.Message, Remedy: d.Remedy, Origin: jsonPosition(d.Origin),
	}
	for _, related := range d.Related {
		object.Related = append(object.Related, jsonRelated{jsonPosition(related.Position), related.Message})
	}
	return NewJSONEncoder(out).Encode(object)
}

// NewJSONEncoder returns an encoder that leaves "<" and ">", common in PTX, readable.
func NewJSONEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

package record

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/value"
)

// plainTrial is a Trial without its JSON methods.
type plainTrial Trial

// MarshalJSON implements json.Marshaler. Bytes that are not UTF-8 become U+FFFD.
func (t *Trial) MarshalJSON() ([]byte, error) {
	return json.Marshal((*plainTrial)(t), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), writeValues)
}

// UnmarshalJSON implements json.Unmarshaler. Arguments, outputs and changes come
// back as package value has them, with their digits and their order.
func (t *Trial) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, (*plainTrial)(t), jsontext.AllowDuplicateNames(true), readValues)
}

var writeValues = json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, v *any) error {
	return enc.WriteValue(value.AppendJSON(enc.AvailableBuffer(), *v))
}))

var readValues = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *any) error {
	text, err := dec.ReadValue()
	if err == nil {
		*v, err = value.Parse(text)
	}
	return err
}))

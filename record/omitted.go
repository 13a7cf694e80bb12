package record

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/proctor/proctor/value"
)

// An Omission says that a record's Seed has only some entities of a large collection.
// Those that it lacks never changed, and the trial was judged with all of them.
type Omission struct {
	Collection string `json:"collection"`
	// Count is how many entities are left out.
	Count int `json:"count"`
	// SHA256 is the [Trial.SeedHash] of the whole collection.
	SHA256 string `json:"sha256"`
}

// Omission describes the entities that the Seed omits from a collection. It is zero if none are omitted.
func (t *Trial) Omission(collection string) Omission {
	if i := slices.IndexFunc(t.Omitted, func(o Omission) bool { return o.Collection == collection }); i >= 0 {
		return t.Omitted[i]
	}
	return Omission{}
}

// SeedHash returns a hash of a collection's initial contents, including any entities that the record omits.
func (t *Trial) SeedHash(collection string) string {
	if o := t.Omission(collection); o.Count > 0 {
		return o.SHA256
	}
	hash := sha256.New()
	var text []byte
	for id, entity := range t.Seed.Object(collection).All() {
		text = value.AppendJSON(value.AppendJSON(text[:0], id), entity)
		hash.Write(text)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

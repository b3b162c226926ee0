// Judges our checkpoints and proofs with Go's own implementation: cases as JSON in, a verdict for each out.
package main

import (
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// A case proves that Leaf is in Checkpoint or, if Earlier is given, that Checkpoint extends it.
type Case struct {
	Vkey, Checkpoint, Earlier, Leaf string
	Index                           int64
	Proof                           []tlog.Hash
}

func open(vkey, checkpoint string) (tree tlog.Tree, err error) {
	verifier, err := note.NewVerifier(vkey)
	if err != nil {
		return tree, err
	}
	opened, err := note.Open([]byte(checkpoint), note.VerifierList(verifier))
	if err != nil {
		return tree, err
	}
	lines := strings.Split(opened.Text, "\n")
	if len(lines) != 4 || lines[0] != verifier.Name() {
		return tree, errors.New("not a checkpoint of this log")
	}
	if tree.N, err = strconv.ParseInt(lines[1], 10, 64); err != nil {
		return tree, err
	}
	tree.Hash, err = tlog.ParseHash(lines[2])
	return tree, err
}

func judge(c Case) error {
	tree, err := open(c.Vkey, c.Checkpoint)
	if err != nil {
		return err
	}
	if c.Earlier == "" {
		return tlog.CheckRecord(c.Proof, tree.N, tree.Hash, c.Index, tlog.RecordHash([]byte(c.Leaf)))
	}
	earlier, err := open(c.Vkey, c.Earlier)
	if err != nil {
		return err
	}
	return tlog.CheckTree(c.Proof, tree.N, tree.Hash, earlier.N, earlier.Hash)
}

func main() {
	var cases []Case
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		panic(err)
	}
	verdicts := make([]bool, len(cases))
	for i, c := range cases {
		verdicts[i] = judge(c) == nil
	}
	json.NewEncoder(os.Stdout).Encode(verdicts)
}

// Checks a checkpoint and proofs with Go's own note and tlog packages.
// It reads a request as JSON, and prints the checkpoint's origin and size, or exits 1 with the reason.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type request struct {
	Key        string
	Checkpoint string
	Entries    []struct {
		Index int64
		Leaf  string
		Proof tlog.RecordProof
	}
	Earlier []struct {
		Checkpoint string
		Proof      tlog.TreeProof
	}
}

func require(step string, err error) {
	if err != nil {
		log.Fatalf("refused %s: %v", step, err)
	}
}

// tlog.ParseTree knows only the origin of Go's checksum database.
func open(checkpoint string, verifier note.Verifier) tlog.Tree {
	opened, err := note.Open([]byte(checkpoint), note.VerifierList(verifier))
	require("checkpoint", err)
	lines := strings.Split(opened.Text, "\n")
	if len(lines) < 4 || lines[0] != verifier.Name() {
		log.Fatalf("refused checkpoint: not one of %s", verifier.Name())
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	require("checkpoint", err)
	root, err := tlog.ParseHash(lines[2])
	require("checkpoint", err)
	return tlog.Tree{N: size, Hash: root}
}

func main() {
	log.SetFlags(0)
	var asked request
	require("request", json.NewDecoder(os.Stdin).Decode(&asked))
	verifier, err := note.NewVerifier(asked.Key)
	require("key", err)
	tree := open(asked.Checkpoint, verifier)
	for _, entry := range asked.Entries {
		leaf := tlog.RecordHash([]byte(entry.Leaf))
		require("inclusion", tlog.CheckRecord(entry.Proof, tree.N, tree.Hash, entry.Index, leaf))
	}
	for _, earlier := range asked.Earlier {
		old := open(earlier.Checkpoint, verifier)
		require("consistency", tlog.CheckTree(earlier.Proof, tree.N, tree.Hash, old.N, old.Hash))
	}
	fmt.Println(verifier.Name(), tree.N)
}

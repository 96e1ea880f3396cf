// Checks a checkpoint and proofs with Go's own note and tlog packages.
// It reads a request as JSON, and prints the checkpoint's origin and size, or exits 1 with the reason.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type request struct {
	Key        string
	Checkpoint string
	Tiles      string // the log's URL prefix. With it, proofs are built from its tiles.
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

type tileReader string

func (tileReader) Height() int                     { return 8 }
func (tileReader) SaveTiles([]tlog.Tile, [][]byte) {}

func (prefix tileReader) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	for _, tile := range tiles {
		// C2SP's paths leave out the height.
		response, err := http.Get(string(prefix) + strings.Replace(tile.Path(), "tile/8/", "tile/", 1))
		require("tile", err)
		body, err := io.ReadAll(response.Body)
		require("tile", err)
		data = append(data, body)
	}
	return data, nil
}

func main() {
	log.SetFlags(0)
	var asked request
	require("request", json.NewDecoder(os.Stdin).Decode(&asked))
	verifier, err := note.NewVerifier(asked.Key)
	require("key", err)
	tree := open(asked.Checkpoint, verifier)
	hashes := tlog.TileHashReader(tree, tileReader(asked.Tiles))
	for _, entry := range asked.Entries {
		if asked.Tiles != "" {
			entry.Proof, err = tlog.ProveRecord(tree.N, entry.Index, hashes)
			require("tiles", err)
		}
		leaf := tlog.RecordHash([]byte(entry.Leaf))
		require("inclusion", tlog.CheckRecord(entry.Proof, tree.N, tree.Hash, entry.Index, leaf))
	}
	for _, earlier := range asked.Earlier {
		old := open(earlier.Checkpoint, verifier)
		if asked.Tiles != "" {
			earlier.Proof, err = tlog.ProveTree(tree.N, old.N, hashes)
			require("tiles", err)
		}
		require("consistency", tlog.CheckTree(earlier.Proof, tree.N, tree.Hash, old.N, old.Hash))
	}
	fmt.Println(verifier.Name(), tree.N)
}

package zkserver

import (
	"context"
	"io"
)

// T is the part of testing.TB that ForTest uses.
type T interface {
	Context() context.Context
	Cleanup(func())
	Output() io.Writer
	TempDir() string
	Fatal(...any)
}

// ForTest starts a server that ends with the test.
func ForTest(t T) *Server {
	classPath, err := ClassPath(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	server, err := Start(t.Context(), classPath, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

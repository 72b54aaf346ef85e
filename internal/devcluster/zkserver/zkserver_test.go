package zkserver

import "testing"

func TestHadoopsJarsHoldAServerForMachinesThatLackDebians(t *testing.T) {
	classPath, err := BundledClassPath(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	server, err := Start(t.Context(), classPath, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	server.Close()
}

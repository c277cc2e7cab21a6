package gocmd

import (
	"os"
	"path/filepath"
)

// ownHooks come after those of the program.
var ownHooks = []Hook{{Command: recordGraph}}

func recordGraph(c *Command) error {
	if _, given := c.Flag("debug-actiongraph"); !given && c.Verb() != "run" && c.Verb() != "tool" {
		c.SetFlag("debug-actiongraph", filepath.Join(c.Folder, "actions.json"))
	}
	return nil
}

// Collect moves what the go commands recorded to the folder of the run.
func (s *Shim) Collect(run string) error {
	folders, err := os.ReadDir(s.settings.Records)
	for _, folder := range folders {
		if data, readErr := os.ReadFile(filepath.Join(s.settings.Records, folder.Name(), "actions.json")); readErr == nil && err == nil {
			err = os.WriteFile(filepath.Join(run, "actions-"+folder.Name()+".json"), data, 0o666)
		}
	}
	return err
}

package gocmd

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/passtime/passtime/internal/read/actiongraph"
)

// addModules adds the user's modules and those that they require. A file that cannot be read adds none.
func addModules(r *actiongraph.Record, env GoEnv) {
	for _, path := range modFiles(env) {
		data, _ := os.ReadFile(path)
		file, err := modfile.ParseLax(path, data, nil)
		if err != nil || file.Module == nil {
			continue
		}
		r.Modules = append(r.Modules, actiongraph.Module{Path: file.Module.Mod.Path, Own: true})
		for _, required := range file.Require {
			m := actiongraph.Module{Path: required.Mod.Path}
			// The go command unpacks a module as the last step of fetching it.
			if info, err := os.Stat(moduleFolder(env, required.Mod)); err == nil && info.ModTime().After(r.Start) {
				m.Fetched = info.ModTime()
			}
			r.Modules = append(r.Modules, m)
		}
	}
}

func modFiles(env GoEnv) (paths []string) {
	data, err := os.ReadFile(env.GOWORK)
	if err != nil {
		return []string{env.GOMOD}
	}
	work, err := modfile.ParseWork(env.GOWORK, data, nil)
	if err != nil {
		return nil
	}
	for _, use := range work.Use {
		dir := use.Path
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(env.GOWORK), dir)
		}
		paths = append(paths, filepath.Join(dir, "go.mod"))
	}
	return paths
}

// moduleFolder returns where the module cache has a module, or "".
func moduleFolder(env GoEnv, m module.Version) string {
	path, pathErr := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	if pathErr != nil || versionErr != nil {
		return ""
	}
	return filepath.Join(env.GOMODCACHE, path+"@"+version)
}

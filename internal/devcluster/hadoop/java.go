package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// jdk is the Java that runs Hadoop.
type jdk struct {
	home  string
	build string // the exact version, to which a class archive is tied
}

// javaNeed says which Java a release of Hadoop runs on, and where to look for it.
type javaNeed struct {
	oldest, newest int
	name, variable string
	// installed matches the home that Linux distributions give it.
	installed string
}

func javaFor(version string) javaNeed {
	// It calls Subject.getSubject, which Java 23 and later refuse.
	if strings.HasPrefix(version, "3.3.") {
		return javaNeed{17, 17, "Java 17", "JAVA17_HOME", "/usr/lib/jvm/java-17-openjdk*"}
	}
	return javaNeed{25, math.MaxInt, "Java 25 or later", "JAVA_HOME", ""}
}

// findJDK asks the java that the need names, or else the one on the PATH.
func findJDK(ctx context.Context, version string) (jdk, error) {
	need, java := javaFor(version), "java"
	homes, _ := filepath.Glob(need.installed) // the pattern is valid
	if home := cmp.Or(append([]string{os.Getenv(need.variable)}, homes...)...); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	lacking := func(cause error) error {
		return fmt.Errorf("with Hadoop %s, the local cluster needs %s: %w; install that JDK, or point %s at it",
			version, need.name, cause, need.variable)
	}
	output, err := exec.CommandContext(ctx, java, "-XshowSettings:properties", "-version").CombinedOutput()
	if err != nil {
		return jdk{}, lacking(err)
	}
	property := func(name string) string {
		match := regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(name) + ` = (.*)$`).FindSubmatch(output)
		if match == nil {
			return ""
		}
		return string(match[1])
	}
	release := property("java.specification.version")
	if number, err := strconv.Atoi(release); err != nil || number < need.oldest || number > need.newest {
		return jdk{}, lacking(fmt.Errorf("%s is version %q", java, release))
	}
	return jdk{home: property("java.home"), build: property("java.runtime.version")}, nil
}

// Java returns a run of the JVM that the default release uses, with the options for a quick start.
func Java(ctx context.Context, args ...string) (*exec.Cmd, error) {
	java, err := findJDK(ctx, DefaultVersion)
	if err != nil {
		return nil, err
	}
	return exec.Command(filepath.Join(java.home, "bin", "java"), slices.Concat(jvmOptions, args)...), nil
}

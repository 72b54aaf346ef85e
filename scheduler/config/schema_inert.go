package config

import (
	"math"

	"myriad/internal/resources"
)

// What happens in place of each feature that this release lacks.
const (
	withoutCgroups  = "YARN's containers get no cgroups of their own"
	withoutFetching = "Hadoop, its configuration and Java must be installed on every agent"
)

func inertDefaults() Inert {
	return Inert{
		NativeLibrary: "/usr/local/lib/libmesos.so",
		CgroupPath:    "/sys/fs/cgroup",
		Container:     Container{Network: "HOST"},
	}
}

func (in *Inert) keys() []key {
	return []key{
		scalar("nativeLibrary", &in.NativeLibrary, oneLine).noEffect("Myriad speaks HTTP to Mesos and loads no library"),
		scalar("frameworkSuperUser", &in.SuperUser, userName).notYet("nothing runs as a superuser"),
		scalar("cgroupEnabled", &in.CgroupEnabled, boolean).notYet(withoutCgroups),
		in.cgroupPathKey(),
		scalar("servedConfigPath", &in.ServedConfigPath, oneLine).notYet(withoutFetching),
		scalar("servedBinaryPath", &in.ServedBinaryPath, oneLine).notYet(withoutFetching),
		in.Container.key().notYet("NodeManagers run on the agent itself, in no image"),
		in.servicesKey().publicAs("serviceConfigurations").notYet("no service is started"),
	}
}

func (in *Inert) cgroupPathKey() key {
	return scalar("cgroupPath", &in.CgroupPath, oneLine).notYet(withoutCgroups)
}

func (in *Inert) nodeManagerKeys() []key {
	return []key{
		scalar("cgroups", &in.NMCgroups, boolean).notYet(withoutCgroups),
		in.cgroupPathKey().shownAs(nil),
	}
}

func (in *Inert) executorKeys() []key {
	return []key{
		scalar("path", &in.ExecutorPath, oneLine).masked(maskURIs).noEffect("agents fetch the executor from the scheduler"),
		scalar("nodeManagerUri", &in.NodeManagerURI, archiveURI).masked(maskURIs).notYet(withoutFetching),
		scalar("configUri", &in.ConfigURI, archiveURI).masked(maskURIs).notYet(withoutFetching),
		scalar("jvmUri", &in.JVMURI, archiveURI).masked(maskURIs).notYet(withoutFetching),
	}
}

func (c *Container) key() key {
	info := section("containerInfo",
		scalar("type", &c.Type, oneOf("DOCKER", "MESOS")).required("DOCKER"),
		section("dockerInfo",
			scalar("image", &c.Image, oneLine).required("example/hadoop"),
			scalar("network", &c.Network, oneOf("HOST")),
			scalar("forcePullImage", &c.ForcePull, boolean),
			scalar("privledged", &c.Privileged, boolean).or("privileged"), // misspelt in Apache Myriad
			list("parameters", &c.Parameters, DockerParameter{}, parameterKeys),
		),
		list("volumes", &c.Volumes, Volume{Mode: "RO"}, volumeKeys).or("volume"),
	)
	return info.shownAs(func() any {
		if c.Type == "" {
			return nil
		}
		return info.show()
	}).then(func(v value) {
		if c.Type == "DOCKER" && v.reader.at("containerInfo.dockerInfo").unset() {
			v.fault("is of type DOCKER and names no image; add dockerInfo: {image: example/hadoop}")
		}
	})
}

func parameterKeys(p *DockerParameter) []key {
	return []key{
		scalar("key", &p.Key, oneLine).required("volume-driver"),
		scalar("value", &p.Value, anyText).masked(maskAll),
	}
}

func volumeKeys(v *Volume) []key {
	return []key{
		scalar("hostPath", &v.HostPath, oneLine),
		scalar("containerPath", &v.ContainerPath, oneLine).required("/data"),
		scalar("mode", &v.Mode, oneOf("RO", "RW")),
	}
}

func serviceKeys(s *Service) []key {
	return []key{
		scalar("command", &s.Command, anyText).masked(maskOptions),
		scalar("cpus", &s.Resources.CPUs, cpus),
		scalar("jvmMaxMemoryMB", &s.Resources.MemMB, jvmMem),
		table("ports", &s.Ports, propertyName, port),
		scalar("maxInstances", &s.MaxInstances, whole[int]("instances", 0, math.MaxInt32)),
		scalar("serviceOptsName", &s.OptsName, variableName).publicAs("serviceOpts"),
		scalar("envSettings", &s.EnvSettings, anyText).masked(maskOptions),
		scalar("taskName", &s.TaskName, oneLine).noEffect("a service is named by its key"),
		scalar("jvmOpts", &s.JVMOpts, anyText).masked(maskOptions).noEffect("a service's options go in envSettings"),
		scalar("taskFactoryImplName", &s.TaskFactory, oneLine).noEffect("Myriad loads no Java classes"),
	}
}

func (in *Inert) servicesKey() key {
	size := resources.Amount{CPUs: resources.FromFloat(0.1), MemMB: resources.FromFloat(256 * 1.1)}
	return key{
		name: "services",
		keys: anyName(serviceKeys(new(Service))),
		read: func(v value) {
			for _, child := range v.named(taskName) {
				service := Service{Name: child.name, Resources: size}
				child.readKeys(serviceKeys(&service), refuse)
				if service.Command == "" {
					child.note("has no command, so it could never start; add one")
				}
				in.Services = append(in.Services, service)
			}
		},
		show: func() any {
			shown := map[string]any{}
			for _, service := range in.Services {
				shown[service.Name] = public(serviceKeys(&service))
			}
			return shown
		},
	}
}

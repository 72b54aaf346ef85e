# A configuration to start from. Check your copy with:
#   myriad check --config myriad.yml
# docs/configuration.md describes every key.

# Every Mesos master, with commas between.
mesosMaster: master1.example:5050,master2.example:5050,master3.example:5050

# The ResourceManager's web port; a list if there is a standby.
resourceManager: http://rm.example:8088

frameworkName: myriad
frameworkRole: "*"
frameworkUser: yarn

# How long Mesos keeps the NodeManagers running while the scheduler is away.
frameworkFailoverTimeout: 168h

# The scheduler's state, and the API's token. Keep this folder across restarts.
stateDir: /var/lib/myriad
restApiPort: 8192

# Sizes of NodeManager: the vcores and MB that YARN may give to containers.
profiles:
  # Elastic: it borrows from Mesos what pending containers need.
  zero:
    cpu: 0
    mem: 0
  small:
    cpu: 2
    mem: 2048
  medium:
    cpu: 4
    mem: 4096
  large:
    cpu: 10
    mem: 12288
    # Any profile may also say where its nodes go; see docs/placement.md.
    # disk: 100000
    # constraints: ["@zone GROUP_BY 3"]

# Keep the state in ZooKeeper, so that standbys can take over; see docs/failures.md.
# haEnabled: true
# zkServers: myriad:PASSWORD@zk1.example:2181,zk2.example:2181,zk3.example:2181

# The nodes of the first start. From then on, flex up and down.
nmInstances:
  medium: 1

# Add and remove nodes as demand comes and goes.
# autoscale:
#   zero: {min: 0, max: 20, idle: 10m}

# What each node takes from Mesos on top of its profile.
nodemanager:
  cpus: 0.2
  jvmMaxMemoryMB: 1024
executor:
  jvmMaxMemoryMB: 256

# The environment of each NodeManager. These are paths on the agents.
yarnEnvironment:
  YARN_HOME: /opt/hadoop
  JAVA_HOME: /usr/lib/jvm/default-java

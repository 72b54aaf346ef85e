# Every key, none at its default. Each secret contains the word hunter2.
mesosMaster: zk://mesos:hunter2@zk1.example:2181,zk2.example:2181/mesos
resourceManager:
  - rm1.example:8088
  - https://rm2.example:8090/
frameworkName: analytics
frameworkRole: eng/yarn
frameworkUser: yarn
frameworkSuperUser: root
frameworkFailoverTimeout: 7200
checkpoint: false
mesosAuthenticationPrincipal: analytics
mesosAuthenticationSecretFilename: /etc/myriad/secret
restApiHost: 192.0.2.1
restApiPort: 9192
advertiseUrl: https://myriad.example
requireToken: false
tokenFile: /etc/myriad/token
stateDir: /srv/myriad
launchTimeout: 90s
nativeLibrary: /opt/lib/libmesos.so
haEnabled: true
zkServers: myriad:hunter2@zk1.example:2181
zkTimeout: 15000
rebalancer: true
cgroupEnabled: true
cgroupPath: /cgroup
servedConfigPath: /srv/config.tgz
servedBinaryPath: /srv/hadoop.tgz
profiles:
  small:
    cpu: 3
    mem: 3072
    disk: 5000
    diskType: mount
    gpus: 2
    reserve: true
    constraints:
      - rack LIKE r[1,2]
      - "@zone GROUP_BY 3"
    strategy: Spread
  elastic:
    cpu: 0
    mem: 0
    revocable: true
nmInstances:
  small: 2
nodemanager:
  cpus: 0.25
  jvmMaxMemoryMB: 768
  jvmOpts: -Xss1m -Djavax.net.ssl.keyStorePassword=hunter2
  cgroups: true
  maxCpus: 12
  ports:
    myriad.yarn.nodemanager.address: 31020
    spark.shuffle.service.port: 7337 Unmanaged
executor:
  jvmMaxMemoryMB: 48
  path: ftp://deploy:hunter2@files.example/executor.jar
  nodeManagerUri: https://deploy:hunter2@files.example/hadoop.tgz
  configUri: https://files.example/config.tgz?signature=hunter2
  jvmUri: hdfs://namenode.example:8020/jre.tgz
yarnEnvironment:
  YARN_HOME: /opt/hadoop
  S3_ACCESS: hunter2
containerInfo:
  type: DOCKER
  dockerInfo:
    image: example/hadoop:3
    network: HOST
    forcePullImage: true
    privledged: true
    parameters:
      - key: env
        value: DB=hunter2
  volumes:
    - hostPath: /mnt/a
      containerPath: /a
      mode: rw
    - containerPath: /b
services:
  job.history:
    command: bin/history --password hunter2 --verbose
    cpus: 0.5
    jvmMaxMemoryMB: 512
    maxInstances: 1
    ports:
      myriad.mapreduce.jobhistory.address: 0
    serviceOptsName: HISTORY_OPTS
    envSettings: -Dsecret=hunter2
    taskName: history
    jvmOpts: -Dtoken=hunter2
    taskFactoryImplName: org.example.Factory
maintenanceLead: 5m
elastic:
  linger: 0s
  term: 30s
  maxCpu: 100
  maxMem: 200000
  anchors: false
healing:
  unreachableAfter: 2m
  unhealthyAfter: 3m
  budgetPercent: 25

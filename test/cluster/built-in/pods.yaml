# Valid objects that use many fields, for the differential test to mutate. One that a server lacks is passed over there.
apiVersion: v1
kind: Pod
metadata:
  name: press
  labels: { app: press, example.com/tier: back }
  annotations:
    container.apparmor.security.beta.kubernetes.io/main: runtime/default
    controller.kubernetes.io/pod-deletion-cost: '5'
  finalizers: [example.com/drain]
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: press, uid: a1, controller: true }]
spec:
  hostname: press
  subdomain: mill
  serviceAccountName: press
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 40
  dnsPolicy: None
  dnsConfig: { nameservers: [10.1.0.2], searches: [mill.example], options: [{ name: ndots, value: '2' }] }
  hostAliases: [{ ip: 10.1.0.9, hostnames: [store.mill.example] }]
  imagePullSecrets: [{ name: pull }]
  readinessGates: [{ conditionType: example.com/warm }]
  schedulingGates: [{ name: example.com/quota }]
  os: { name: linux }
  securityContext:
    runAsUser: 1000
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    sysctls: [{ name: net.core.somaxconn, value: '1024' }]
    seccompProfile: { type: Localhost, localhostProfile: profiles/press.json }
  initContainers:
    - { name: prepare, image: depot.example/prepare:1, volumeMounts: [{ name: scratch, mountPath: /scratch }] }
    - { name: proxy, image: depot.example/proxy:1, restartPolicy: Always, startupProbe: { grpc: { port: 9000 } } }
  containers:
    - name: main
      image: depot.example/press:1
      imagePullPolicy: IfNotPresent
      terminationMessagePolicy: FallbackToLogsOnError
      ports:
        - { name: http, containerPort: 8080, hostPort: 8080, protocol: TCP }
        - { name: stats, containerPort: 8125, protocol: UDP }
      resources:
        limits: { cpu: '1', memory: 1Gi, example.com/device: 1, hugepages-2Mi: 4Mi }
        requests: { cpu: 100m, memory: 128Mi, example.com/device: 1 }
      securityContext: { allowPrivilegeEscalation: false, runAsGroup: 5, capabilities: { drop: [ALL], add: [NET_ADMIN] } }
      volumeMounts: [{ name: scratch, mountPath: /scratch, subPath: press }]
      volumeDevices: [{ name: disk, devicePath: /dev/disk }]
  volumes:
    - { name: scratch, emptyDir: { medium: Memory, sizeLimit: 1Gi } }
    - { name: disk, persistentVolumeClaim: { claimName: disk } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: variables }
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 100
  revisionHistoryLimit: 3
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
  selector: { matchLabels: { app: mill }, matchExpressions: [{ key: tier, operator: In, values: [back] }] }
  template:
    metadata: { labels: { app: mill, tier: back }, annotations: { example.com/note: hello } }
    spec:
      containers:
        - name: main
          image: depot.example/mill:1
          env:
            - { name: MODE, value: fast }
            - { name: NODE, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: spec.nodeName } } }
            - { name: APP, valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }
            - { name: CORES, valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: 1m } } }
            - { name: LEVEL, valueFrom: { configMapKeyRef: { name: settings, key: level } } }
            - { name: TOKEN, valueFrom: { secretKeyRef: { name: access, key: token, optional: true } } }
          envFrom: [{ prefix: MILL_, configMapRef: { name: settings } }, { secretRef: { name: access } }]
          livenessProbe:
            httpGet: { path: /live, port: http, scheme: HTTP, httpHeaders: [{ name: X-Probe, value: live }] }
            periodSeconds: 5
            successThreshold: 1
            terminationGracePeriodSeconds: 5
          readinessProbe: { tcpSocket: { port: 8080 }, successThreshold: 2, failureThreshold: 3 }
          startupProbe: { exec: { command: [/bin/true] }, timeoutSeconds: 2 }
          lifecycle: { postStart: { exec: { command: [/bin/true] } }, preStop: { httpGet: { port: 8080 } } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: volumes }
spec:
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 10%, maxSurge: 0 } }
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      hostNetwork: true
      hostPID: true
      priorityClassName: system-node-critical
      containers:
        - name: main
          image: depot.example/agent:1
          ports: [{ containerPort: 9100, hostPort: 9100 }]
          securityContext: { privileged: true }
          volumeMounts:
            - { name: host, mountPath: /host, mountPropagation: Bidirectional }
            - { name: keys, mountPath: /keys, readOnly: true, subPathExpr: $(NODE) }
      volumes:
        - { name: host, hostPath: { path: /var/lib, type: Directory } }
        - { name: keys, secret: { secretName: keys, defaultMode: 256, items: [{ key: a, path: a/b, mode: 256 }] } }
        - { name: settings, configMap: { name: settings, defaultMode: 420 } }
        - { name: share, nfs: { server: files.example, path: /share } }
        - { name: vault, csi: { driver: vault.example.com, nodePublishSecretRef: { name: vault } } }
        - name: self
          downwardAPI:
            items:
              - { path: labels, fieldRef: { fieldPath: metadata.labels } }
              - { path: memory, resourceFieldRef: { containerName: main, resource: limits.memory, divisor: 1Mi } }
        - name: all
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 3600 }
              - configMap: { name: roots, items: [{ key: ca.crt, path: ca.crt }] }
              - secret: { name: keys, items: [{ key: a, path: key }] }
        - name: cache
          ephemeral:
            volumeClaimTemplate:
              metadata: { labels: { use: cache } }
              spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: placement }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: depot.example/web:1 }]
      runtimeClassName: sandbox
      nodeSelector: { kubernetes.io/os: linux }
      tolerations:
        - { key: gpu, operator: Equal, value: 'yes', effect: NoSchedule }
        - { operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
      topologySpreadConstraints:
        - { maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor }
        - maxSkew: 2
          topologyKey: rack
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app: web } }
          matchLabelKeys: [revision]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{ key: zone, operator: In, values: [a, b] }, { key: cores, operator: Gt, values: ['4'] }]
                matchFields: [{ key: metadata.name, operator: NotIn, values: [node-1] }]
          preferredDuringSchedulingIgnoredDuringExecution:
            - { weight: 10, preference: { matchExpressions: [{ key: fast, operator: Exists }] } }
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: zone, namespaces: [shop], labelSelector: { matchLabels: { app: cache } } }
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: { topologyKey: kubernetes.io/hostname, namespaceSelector: {}, labelSelector: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: recent }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: recent } }
  template:
    metadata: { labels: { app: recent } }
    spec:
      hostUsers: false
      resources: { limits: { cpu: 2, memory: 2Gi }, requests: { cpu: 1 } }
      resourceClaims: [{ name: gpu, resourceClaimTemplateName: one-gpu }]
      securityContext: { supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive, appArmorProfile: { type: RuntimeDefault } }
      containers:
        - name: main
          image: depot.example/recent:1
          resources: { claims: [{ name: gpu, request: first }], requests: { cpu: 500m }, limits: { cpu: 1 } }
          resizePolicy: [{ resourceName: memory, restartPolicy: RestartContainer }]
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          securityContext: { procMount: Unmasked, appArmorProfile: { type: Localhost, localhostProfile: recent } }
          volumeMounts: [{ name: data, mountPath: /data, readOnly: true, recursiveReadOnly: IfPossible }]
      volumes: [{ name: data }]
---
apiVersion: v1
kind: PodTemplate
metadata: { name: windows }
template:
  spec:
    os: { name: windows }
    hostNetwork: true
    securityContext: { windowsOptions: { hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM' } }
    containers: [{ name: main, image: depot.example/windows:1, securityContext: { runAsNonRoot: false } }]
---
apiVersion: v1
kind: ReplicationController
metadata: { name: old }
spec:
  replicas: 1
  selector: { app: old }
  template:
    metadata: { labels: { app: old } }
    spec: { containers: [{ name: main, image: depot.example/old:1 }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: store }
spec:
  serviceName: store
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: { start: 1 }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Retain }
  selector: { matchLabels: { app: store } }
  template:
    metadata: { labels: { app: store } }
    spec:
      restartPolicy: Always
      containers: [{ name: main, image: depot.example/store:1, volumeMounts: [{ name: data, mountPath: /data }] }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], storageClassName: fast, resources: { requests: { storage: 1Gi } } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: shards }
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  ttlSecondsAfterFinished: 60
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - { action: FailIndex, onExitCodes: { containerName: main, operator: In, values: [1, 42] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: 'True' }] }
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: depot.example/shards:1 }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: leader }
spec:
  completionMode: Indexed
  completions: 5
  manualSelector: true
  managedBy: example.com/queue
  selector: { matchLabels: { app: leader } }
  successPolicy: { rules: [{ succeededIndexes: '0,2-3', succeededCount: 2 }] }
  template:
    metadata: { labels: { app: leader } }
    spec: { restartPolicy: OnFailure, containers: [{ name: main, image: depot.example/leader:1 }] }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: '*/15 1-5 * JAN,jul mon-fri'
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: { labels: { app: nightly } }
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 600
      template:
        spec: { restartPolicy: OnFailure, containers: [{ name: main, image: depot.example/nightly:1 }] }

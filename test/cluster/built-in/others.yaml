# Valid objects of the kinds that hold no pods, for the differential test to mutate.
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  sessionAffinity: ClientIP
  sessionAffinityConfig: { clientIP: { timeoutSeconds: 600 } }
  internalTrafficPolicy: Local
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports:
    - { name: http, port: 80, targetPort: http, appProtocol: http }
    - { name: dns, port: 53, targetPort: 5353, protocol: UDP }
---
apiVersion: v1
kind: Service
metadata: { name: edge }
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  healthCheckNodePort: 31001
  loadBalancerClass: example.com/edge
  loadBalancerSourceRanges: [192.0.2.0/24]
  allocateLoadBalancerNodePorts: true
  externalIPs: [192.0.2.7]
  ports: [{ port: 443, nodePort: 31000 }]
---
{ apiVersion: v1, kind: Service, metadata: { name: peers }, spec: { clusterIP: None, selector: { app: store } } }
---
{ apiVersion: v1, kind: Service, metadata: { name: far }, spec: { type: ExternalName, externalName: db.example.com } }
---
apiVersion: v1
kind: Endpoints
metadata: { name: far }
subsets: [{ addresses: [{ ip: 192.0.2.7, hostname: one }], ports: [{ name: a, port: 80 }, { name: b, port: 81 }] }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: far }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.7], hostname: one, nodeName: node-1 }]
ports: [{ name: http, port: 80, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  ingressClassName: edge
  defaultBackend: { resource: { apiGroup: example.com, kind: Bucket, name: assets } }
  tls: [{ hosts: ['*.shop.example'], secretName: shop }]
  rules:
    - host: www.shop.example
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { name: http } } } }
          - { path: /api.*, pathType: ImplementationSpecific, backend: { service: { name: api, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: edge }
spec:
  controller: example.com/edge
  parameters: { apiGroup: example.com, kind: Settings, name: edge, scope: Namespace, namespace: edge }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ podSelector: {}, namespaceSelector: { matchExpressions: [{ key: team, operator: Exists }] } }]
      ports: [{ port: http, protocol: TCP }]
  egress:
    - to: [{ ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }]
      ports: [{ port: 8000, endPort: 9000 }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'shop:reader' }
rules: [{ apiGroups: [''], resources: [pods], resourceNames: [web], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: metrics }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { aggregate: metrics } }] }
rules: [{ nonResourceURLs: [/metrics], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: readers }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'shop:reader' }
subjects: [{ kind: ServiceAccount, name: web }, { kind: Group, apiGroup: rbac.authorization.k8s.io, name: staff }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: metrics }
roleRef: { kind: ClusterRole, name: metrics }
subjects: [{ kind: ServiceAccount, name: scraper, namespace: ops }, { kind: User, name: auditor }]
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: settings }, data: { app.ini: a=1 }, binaryData: { logo: aGk= } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: tls }, type: kubernetes.io/tls, data: { tls.crt: aGk= }, stringData: { tls.key: k } }
---
apiVersion: v1
kind: Secret
metadata: { name: pull }
type: kubernetes.io/dockerconfigjson
stringData: { .dockerconfigjson: '{"auths":{}}' }
---
apiVersion: v1
kind: Secret
metadata: { name: token, annotations: { kubernetes.io/service-account.name: web } }
type: kubernetes.io/service-account-token
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: web }, secrets: [{ name: token }], imagePullSecrets: [{ name: pull }] }
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: { pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.29 }
spec: { finalizers: [kubernetes] }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  accessModes: [ReadWriteOncePod]
  volumeMode: Block
  storageClassName: fast
  selector: { matchLabels: { disk: ssd } }
  dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday }
  dataSourceRef: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday }
  resources: { requests: { storage: 1Gi } }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: local }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  persistentVolumeReclaimPolicy: Retain
  local: { path: /mnt/disk }
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: host, operator: In, values: [a] }] }] } }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: remote }
spec:
  accessModes: [ReadWriteMany, ReadOnlyMany]
  capacity: { storage: 1Ti }
  storageClassName: shared
  csi: { driver: files.example.com, volumeHandle: v1, nodePublishSecretRef: { name: files, namespace: ops } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: disks.example.com
parameters: { type: ssd }
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [a, b] }] }]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: disks.example.com }
spec: { fsGroupPolicy: File, volumeLifecycleModes: [Persistent], tokenRequests: [{ audience: disks, expirationSeconds: 3600 }] }
---
{ apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: { name: gold }, driverName: disks.example.com, parameters: { iops: '500' } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { app: web } } }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: simple }
spec: { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }, maxReplicas: 3, targetCPUUtilizationPercentage: 80 }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }
    - { type: ContainerResource, containerResource: { name: memory, container: main, target: { type: AverageValue, averageValue: 1Gi } } }
    - { type: Pods, pods: { metric: { name: requests }, target: { type: AverageValue, averageValue: 1k } } }
    - { type: External, external: { metric: { name: queue, selector: { matchLabels: { queue: a } } }, target: { type: Value, value: 30 } } }
    - type: Object
      object: { describedObject: { apiVersion: v1, kind: Service, name: web }, metric: { name: hits }, target: { type: Value, value: 2k } }
  behavior:
    scaleDown: { stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{ type: Percent, value: 10, periodSeconds: 60 }] }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: compute }
spec:
  hard: { pods: 10, requests.cpu: 4, limits.memory: 8Gi, requests.example.com/device: 2 }
  scopes: [NotTerminating]
  scopeSelector: { matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [high] }] }
---
{ apiVersion: v1, kind: ResourceQuota, metadata: { name: counts }, spec: { hard: { secrets: 5, count/jobs.batch: 5, requests.storage: 1Ti } } }
---
apiVersion: v1
kind: LimitRange
metadata: { name: bounds }
spec:
  limits:
    - { type: Container, min: { cpu: 100m }, defaultRequest: { cpu: 200m }, default: { cpu: 500m }, max: { cpu: 2 }, maxLimitRequestRatio: { cpu: 4 } }
    - { type: Pod, max: { memory: 4Gi } }
    - { type: PersistentVolumeClaim, min: { storage: 1Gi } }
---
{ apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: high }, value: 1000, preemptionPolicy: Never }
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: sandbox }
handler: sandbox
overhead: { podFixed: { memory: 64Mi } }
scheduling: { nodeSelector: { sandbox: 'yes' }, tolerations: [{ key: sandbox, operator: Exists, effect: NoSchedule }] }
---
{ apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: { name: leader }, spec: { holderIdentity: a, leaseDurationSeconds: 15 } }
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: { name: gpu.example.com }
spec:
  selectors: [{ cel: { expression: "device.driver == 'gpu.example.com'" } }]
  config: [{ opaque: { driver: gpu.example.com, parameters: { sharing: none } } }]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: { name: one-gpu }
spec:
  metadata: { labels: { app: recent } }
  spec: { devices: { requests: [{ name: first, exactly: { deviceClassName: gpu.example.com, allocationMode: All } }] } }
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: { name: pair }
spec:
  devices:
    requests:
      - { name: first, exactly: { deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2 } }
      - { name: second, firstAvailable: [{ name: big, deviceClassName: big }, { name: small, deviceClassName: small, count: 2 }] }
    constraints: [{ requests: [first, second/big], matchAttribute: gpu.example.com/numa }]
    config: [{ requests: [first], opaque: { driver: gpu.example.com, parameters: { a: 1 } } }]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: { name: node-1 }
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: { name: node-1, generation: 1, resourceSliceCount: 1 }
  devices: [{ name: gpu-0, attributes: { model: { string: big }, firmware: { version: 1.2.3 } }, capacity: { memory: { value: 80Gi } } }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: guard }
webhooks:
  - name: pods.guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig: { service: { namespace: ops, name: guard, path: /validate/pods, port: 8443 } }
    namespaceSelector: { matchLabels: { guard: 'on' } }
    matchConditions: [{ name: not-nodes, expression: "!('system:nodes' in request.userInfo.groups)" }]
    rules: [{ operations: [CREATE, UPDATE], apiGroups: [''], apiVersions: [v1], resources: [pods, pods/status], scope: Namespaced }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: defaults }
webhooks:
  - name: all.defaults.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Exact
    clientConfig: { url: 'https://defaults.example.com/mutate' }
    rules: [{ operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'] }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: replicas }
spec:
  failurePolicy: Fail
  paramKind: { apiVersion: v1, kind: ConfigMap }
  matchConstraints: { resourceRules: [{ operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments] }] }
  matchConditions: [{ name: named, expression: has(object.metadata.name) }]
  variables: [{ name: most, expression: int(params.data.most) }]
  validations: [{ expression: object.spec.replicas <= 5, message: Too many, messageExpression: "'At most ' + 'five'", reason: Invalid }]
  auditAnnotations: [{ key: count, valueExpression: string(object.spec.replicas) }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: replicas }
spec:
  policyName: replicas
  validationActions: [Deny, Audit]
  paramRef: { name: limits, namespace: ops, parameterNotFoundAction: Deny }
  matchResources: { objectSelector: { matchLabels: { checked: 'yes' } } }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1beta1.metrics.example.com }
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: { namespace: ops, name: metrics, port: 443 }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: operators }
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: { name: operators }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects: [{ kind: ServiceAccount, serviceAccount: { name: '*', namespace: ops } }]
      resourceRules: [{ verbs: [list], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }]
      nonResourceRules: [{ verbs: [get], nonResourceURLs: [/healthz/*] }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: operators }
spec:
  type: Limited
  limited: { nominalConcurrencyShares: 10, lendablePercent: 50, limitResponse: { type: Queue, queuing: { queues: 16, handSize: 4 } } }

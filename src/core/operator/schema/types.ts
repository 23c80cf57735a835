/**
 * The fields that OLM v0.46's CSV CRD knows, as `name:Type`. A field with no type is text.
 *
 * - `[]` makes a list of the type, and `{}` a map of it.
 * - `!` after a name: required. `+`: OLM writes it back even when it was left out.
 * - OLM leaves out an optional field that is empty, a `flag` that is false and a `count` that is 0.
 *   It keeps a `bool`, an `int` and a `text` as they are.
 * - `bytes` is any JSON to OLM but base64 to its CRD, so published CSVs hold values that the CRD refuses.
 */
export const CSV_TYPES: Readonly<Record<string, string>> = {
  CsvSpec:
    'annotations{} apiservicedefinitions:ApiServices cleanup:Cleanup customresourcedefinitions:Crds description ' +
    'displayName! icon:Icon[] install!:Install installModes:InstallMode[] keywords[] labels{} links:Link[] ' +
    'maintainers:Maintainer[] maturity minKubeVersion nativeAPIs:NativeApi[] provider:Link ' +
    'relatedImages:RelatedImage[] release replaces selector:Selector skips[] version webhookdefinitions:Webhook[]',
  ApiServices: 'owned:ApiService[] required:ApiService[]',
  ApiService:
    'actionDescriptors:Descriptor[] containerPort:count deploymentName description displayName group! kind! name! ' +
    'resources:ApiResource[] specDescriptors:Descriptor[] statusDescriptors:Descriptor[] version!',
  Crds: 'owned:Crd[] required:Crd[]',
  Crd:
    'actionDescriptors:Descriptor[] description displayName kind! name! resources:ApiResource[] ' +
    'specDescriptors:Descriptor[] statusDescriptors:Descriptor[] version!',
  ApiResource: 'kind!+ name!+ version!+',
  Descriptor: 'description displayName path! value:bytes x-descriptors[]',
  Cleanup: 'enabled!:bool',
  Icon: 'base64data!+ mediatype!+',
  InstallMode: 'supported!:bool type!',
  Link: 'name url',
  Maintainer: 'email name',
  NativeApi: 'group!+ kind! version!',
  RelatedImage: 'image! name!+',
  Webhook:
    'admissionReviewVersions![] containerPort:count conversionCRDs[] deploymentName failurePolicy generateName! ' +
    'matchPolicy objectSelector:Selector reinvocationPolicy rules:WebhookRule[] sideEffects! targetPort:port ' +
    'timeoutSeconds:int type! webhookPath:text',
  WebhookRule: 'apiGroups[] apiVersions[] operations[] resources[] scope',

  Install: 'spec:InstallSpec strategy!',
  InstallSpec: 'clusterPermissions:Permission[] deployments!+:Deployment[] permissions:Permission[]',
  Permission: 'rules!+:PolicyRule[] serviceAccountName!',
  PolicyRule: 'apiGroups[] nonResourceURLs[] resourceNames[] resources[] verbs![]',
  Deployment: 'label{} name! spec!:DeploymentSpec',
  DeploymentSpec:
    'minReadySeconds:count paused:flag progressDeadlineSeconds:int replicas:int revisionHistoryLimit:int ' +
    'selector!:Selector strategy+:Strategy template!:PodTemplate',
  Strategy: 'rollingUpdate:RollingUpdate type',
  RollingUpdate: 'maxSurge:port maxUnavailable:port',
  Selector: 'matchExpressions:Requirement[] matchLabels{}',
  Requirement: 'key! operator! values[]',

  PodTemplate: 'metadata:PodMetadata spec:PodSpec',
  PodMetadata: 'annotations{} creationTimestamp finalizers[] generateName labels{} name namespace',
  PodSpec:
    'activeDeadlineSeconds:int affinity:Affinity automountServiceAccountToken:bool containers!:Container[] ' +
    'dnsConfig:DnsConfig dnsPolicy enableServiceLinks:bool ephemeralContainers:any hostAliases:HostAlias[] ' +
    'hostIPC:flag hostNetwork:flag hostPID:flag hostUsers:bool hostname hostnameOverride imagePullSecrets:Reference[] ' +
    'initContainers:Container[] nodeName nodeSelector{} os:Named overhead:quantity{} preemptionPolicy priority:int ' +
    'priorityClassName readinessGates:ReadinessGate[] resourceClaims:PodClaim[] resources:Resources restartPolicy ' +
    'runtimeClassName schedulerName schedulingGates:Named[] schedulingGroup:any securityContext:PodSecurity ' +
    'serviceAccount serviceAccountName setHostnameAsFQDN:bool shareProcessNamespace:bool subdomain ' +
    'terminationGracePeriodSeconds:int tolerations:Toleration[] topologySpreadConstraints:Spread[] volumes:Volume[]',
  Named: 'name!',
  Reference: 'name',
  NameAndValue: 'name! value!',
  DnsConfig: 'nameservers[] options:DnsOption[] searches[]',
  DnsOption: 'name value:text',
  HostAlias: 'hostnames[] ip',
  ReadinessGate: 'conditionType!',
  PodClaim: 'name! resourceClaimName resourceClaimTemplateName',
  Toleration: 'effect key operator tolerationSeconds:int value',
  Spread:
    'labelSelector:Selector matchLabelKeys[] maxSkew!:int minDomains:int nodeAffinityPolicy nodeTaintsPolicy ' +
    'topologyKey! whenUnsatisfiable!',
  Affinity: 'nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAffinity',
  NodeAffinity:
    'preferredDuringSchedulingIgnoredDuringExecution:WeightedNodeTerm[] ' +
    'requiredDuringSchedulingIgnoredDuringExecution:NodeSelector',
  NodeSelector: 'nodeSelectorTerms!:NodeTerm[]',
  NodeTerm: 'matchExpressions:Requirement[] matchFields:Requirement[]',
  WeightedNodeTerm: 'preference!:NodeTerm weight!:int',
  PodAffinity:
    'preferredDuringSchedulingIgnoredDuringExecution:WeightedPodTerm[] ' +
    'requiredDuringSchedulingIgnoredDuringExecution:PodTerm[]',
  PodTerm:
    'labelSelector:Selector matchLabelKeys[] mismatchLabelKeys[] namespaceSelector:Selector namespaces[] topologyKey!',
  WeightedPodTerm: 'podAffinityTerm!:PodTerm weight!:int',

  Container:
    'args[] command[] env:EnvVar[] envFrom:EnvFrom[] image imagePullPolicy lifecycle:Lifecycle livenessProbe:Probe ' +
    'name! ports:ContainerPort[] readinessProbe:Probe resizePolicy:ResizePolicy[] resources+:Resources restartPolicy ' +
    'restartPolicyRules:any securityContext:ContainerSecurity startupProbe:Probe stdin:flag stdinOnce:flag ' +
    'terminationMessagePath terminationMessagePolicy tty:flag volumeDevices:VolumeDevice[] ' +
    'volumeMounts:VolumeMount[] workingDir',
  ContainerPort: 'containerPort!:int hostIP hostPort:count name protocol',
  ResizePolicy: 'resourceName! restartPolicy!',
  Resources: 'claims:Claim[] limits:quantity{} requests:quantity{}',
  Claim: 'name! request',
  EnvVar: 'name! value valueFrom:EnvSource',
  EnvSource:
    'configMapKeyRef:KeyRef fieldRef:FieldRef fileKeyRef:any resourceFieldRef:ResourceFieldRef secretKeyRef:KeyRef',
  KeyRef: 'key! name optional:bool',
  FieldRef: 'apiVersion fieldPath!',
  ResourceFieldRef: 'containerName divisor+:quantity resource!',
  EnvFrom: 'configMapRef:OptionalRef prefix secretRef:OptionalRef',
  OptionalRef: 'name optional:bool',
  Lifecycle: 'postStart:Hook preStop:Hook stopSignal',
  Hook: 'exec:Exec httpGet:HttpGet sleep:any tcpSocket:TcpSocket',
  Probe:
    'exec:Exec failureThreshold:count grpc:Grpc httpGet:HttpGet initialDelaySeconds:count periodSeconds:count ' +
    'successThreshold:count tcpSocket:TcpSocket terminationGracePeriodSeconds:int timeoutSeconds:count',
  Exec: 'command[]',
  Grpc: 'port!:int service:text',
  HttpGet: 'host httpHeaders:NameAndValue[] path port!:port scheme',
  TcpSocket: 'host port!:port',

  PodSecurity:
    'appArmorProfile:Profile fsGroup:int fsGroupChangePolicy runAsGroup:int runAsNonRoot:bool runAsUser:int ' +
    'seLinuxChangePolicy seLinuxOptions:SeLinux seccompProfile:Profile supplementalGroups:int[] ' +
    'supplementalGroupsPolicy sysctls:NameAndValue[] windowsOptions:any',
  ContainerSecurity:
    'allowPrivilegeEscalation:bool appArmorProfile:Profile capabilities:Capabilities privileged:bool procMount ' +
    'readOnlyRootFilesystem:bool runAsGroup:int runAsNonRoot:bool runAsUser:int seLinuxOptions:SeLinux ' +
    'seccompProfile:Profile windowsOptions:any',
  Capabilities: 'add[] drop[]',
  Profile: 'localhostProfile type!',
  SeLinux: 'level role type user',

  VolumeDevice: 'devicePath! name!',
  VolumeMount: 'mountPath! mountPropagation name! readOnly:flag recursiveReadOnly subPath subPathExpr',
  Volume:
    'name! configMap:ConfigMapVolume downwardAPI:DownwardVolume emptyDir:EmptyDir hostPath:HostPath ' +
    'persistentVolumeClaim:ClaimVolume projected:ProjectedVolume secret:SecretVolume ' +
    // Operators' own pods hardly use these, so what they hold is left for the API server to judge.
    'awsElasticBlockStore:any azureDisk:any azureFile:any cephfs:any cinder:any csi:any ephemeral:any fc:any ' +
    'flexVolume:any flocker:any gcePersistentDisk:any gitRepo:any glusterfs:any image:any iscsi:any nfs:any ' +
    'photonPersistentDisk:any portworxVolume:any quobyte:any rbd:any scaleIO:any storageos:any vsphereVolume:any',
  ClaimVolume: 'claimName! readOnly:flag',
  ConfigMapVolume: 'defaultMode:int items:KeyToPath[] name optional:bool',
  SecretVolume: 'defaultMode:int items:KeyToPath[] optional:bool secretName',
  KeyToPath: 'key! mode:int path!',
  DownwardVolume: 'defaultMode:int items:DownwardFile[]',
  DownwardFile: 'fieldRef:FieldRef mode:int path! resourceFieldRef:ResourceFieldRef',
  EmptyDir: 'medium sizeLimit:quantity',
  HostPath: 'path! type:text',
  ProjectedVolume: 'defaultMode:int sources:Projection[]',
  Projection:
    'clusterTrustBundle:any configMap:KeyProjection downwardAPI:DownwardProjection podCertificate:any ' +
    'secret:KeyProjection serviceAccountToken:TokenProjection',
  KeyProjection: 'items:KeyToPath[] name optional:bool',
  DownwardProjection: 'items:DownwardFile[]',
  TokenProjection: 'audience expirationSeconds:int path!',
};

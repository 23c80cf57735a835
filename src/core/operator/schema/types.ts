/**
 * The fields that OLM v0.46's CSV CRD knows, as `name:Type`. A field with no type is text.
 * A type that is not listed here is one of Kubernetes's own, which kube-types.ts takes from the table of fields.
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
    'relatedImages:RelatedImage[] release replaces selector:LabelSelector skips[] version webhookdefinitions:Webhook[]',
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
    'matchPolicy objectSelector:LabelSelector reinvocationPolicy rules:WebhookRule[] sideEffects! targetPort:port ' +
    'timeoutSeconds:int type! webhookPath:text',
  WebhookRule: 'apiGroups[] apiVersions[] operations[] resources[] scope',

  Install: 'spec:InstallSpec strategy!',
  InstallSpec: 'clusterPermissions:Permission[] deployments!+:Deployment[] permissions:Permission[]',
  Permission: 'rules!+:rbac.PolicyRule[] serviceAccountName!',
  Deployment: 'label{} name! spec!:apps.DeploymentSpec',
  PodMetadata: 'annotations{} creationTimestamp finalizers[] generateName labels{} name namespace',
};

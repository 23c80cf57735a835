import { NodeTarget } from '../../app/node-target';

/** A cloud that has a controller manager. */
export enum CloudPlatform {
  /** Amazon Web Services. */
  AWS = 'AWS',
  /** Microsoft Azure. */
  AZURE = 'Azure',
  /** Azure Stack Hub, which OpenShift knows as Azure with the cloud name `AzureStackCloud`. */
  AZURE_STACK_HUB = 'AzureStackHub',
  /** Google Cloud. */
  GCP = 'GCP',
  /** IBM Cloud VPC. */
  IBM_CLOUD = 'IBMCloud',
  /** Nutanix. */
  NUTANIX = 'Nutanix',
  /** OpenStack. */
  OPENSTACK = 'OpenStack',
  /** IBM Power Virtual Server. */
  POWER_VS = 'PowerVS',
  /** VMware vSphere. */
  VSPHERE = 'VSphere',
}

/** One of OpenShift's TLS security profiles. */
export enum TlsProfile {
  /** TLS 1.0 and later, with CBC and RSA key exchange. */
  OLD = 'Old',
  /** TLS 1.2 and later, with AEAD suites only. */
  INTERMEDIATE = 'Intermediate',
  /** TLS 1.3. */
  MODERN = 'Modern',
}

/** The images of one platform. Each must have bash, and its binary where OpenShift's build has it. */
export interface CloudControllerImages {
  /**
   * The cloud controller manager.
   *
   * @default - the platform's entry in `imagesFile`
   */
  readonly controller?: string;

  /**
   * The cloud node manager, on Azure and Azure Stack Hub.
   *
   * @default - `cloudNodeManagerAzure` in `imagesFile`
   */
  readonly nodeManager?: string;

  /**
   * The image of OpenShift's operator, from which the init container on Azure and Azure Stack Hub runs.
   *
   * @default - `cloudControllerManagerOperator` in `imagesFile`
   */
  readonly operator?: string;
}

/** The proxy through which the cloud's API is reached. */
export interface CloudControllerProxy {
  /**
   * The value of `HTTP_PROXY`.
   *
   * @default - not set
   */
  readonly httpProxy?: string;

  /**
   * The value of `HTTPS_PROXY`.
   *
   * @default - not set
   */
  readonly httpsProxy?: string;

  /**
   * The hosts, domains and ranges for `NO_PROXY`. Nothing is added, so list the API server and the metadata service.
   *
   * @default - not set
   */
  readonly noProxy?: string[];
}

/** Which cloud's controller to run, and how. */
export interface CloudControllerManagerProps {
  /** The cloud that the cluster runs on. Props that it does not need are accepted. */
  readonly platform: CloudPlatform;

  /**
   * The images to run. They beat those in `imagesFile`.
   *
   * @default - those in `imagesFile`; there are no built-in ones
   */
  readonly images?: CloudControllerImages;

  /**
   * The path of OpenShift's `images.json`, or of a manifest of the ConfigMap that holds it.
   *
   * @default - only `images` counts
   */
  readonly imagesFile?: string;

  /**
   * The text of the provider's cloud.conf. It goes into a ConfigMap unparsed, so keep credentials out of it.
   *
   * @default - a blank file, which is enough on AWS and a warning elsewhere
   */
  readonly cloudConfig?: string;

  /**
   * The text of the JSON file that gives an Azure Stack Hub's endpoints.
   *
   * @default - a blank file, with a warning on Azure Stack Hub
   */
  readonly azureStackEndpoints?: string;

  /**
   * The cluster's name in the cloud, after which the provider names and tags what it creates.
   *
   * @default - required, except on AWS, IBM Cloud and PowerVS
   */
  readonly infrastructureName?: string;

  /**
   * Gives only the static Pod that initialises nodes while the control plane starts. For AWS and Azure.
   *
   * @default false
   */
  readonly bootstrap?: boolean;

  /**
   * Runs one controller and no disruption budget, for a control plane of one node.
   *
   * @default - two controllers on different nodes
   */
  readonly singleReplica?: boolean;

  /**
   * A proxy for every container but the init containers.
   *
   * @default - no proxy
   */
  readonly proxy?: CloudControllerProxy;

  /**
   * The certificates that the pods trust, as PEM text. It takes the place of the image's own bundle.
   *
   * @default - a fixed list of the roots of Amazon, Microsoft, Google, DigiCert and Let's Encrypt
   */
  readonly trustedCaBundle?: string;

  /**
   * The TLS versions and suites that the controller serves.
   *
   * @default TlsProfile.INTERMEDIATE
   */
  readonly tlsProfile?: TlsProfile;

  /**
   * Suites by their IANA names, in place of the profile's.
   *
   * @default - those of `tlsProfile`
   */
  readonly tlsCipherSuites?: string[];

  /**
   * Feature gates, on OpenStack and vSphere. `VSphereMixedNodeEnv: false` stops the labelling of vSphere's nodes.
   *
   * @default - the provider's defaults
   */
  readonly featureGates?: Record<string, boolean>;

  /**
   * Adds to the controller's selector and tolerations. A node manager gains the tolerations, and stays on every node.
   *
   * @default - any node that `nodeSelector` selects
   */
  readonly nodes?: NodeTarget;

  /**
   * Replaces the controller's selector, for a cluster whose control plane is not labelled as `master`.
   *
   * @default - `node-role.kubernetes.io/master` with an empty value
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * The names of Secrets with which to pull the images.
   *
   * @default - the nodes' own credentials
   */
  readonly imagePullSecrets?: string[];

  /**
   * Where the workloads run. The static Pod is always in `kube-system`.
   *
   * @default - the chart's namespace, else `openshift-cloud-controller-manager`
   */
  readonly namespace?: string;

  /**
   * Whether to create the namespace, at the privileged Pod Security level.
   *
   * @default - only if neither `namespace` nor the chart names it
   */
  readonly createNamespace?: boolean;
}

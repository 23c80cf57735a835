import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { DNS_SUBDOMAIN } from '../../../core/kube/names';
import { conform } from '../../../core/operator/schema/conform';
import { InputError, propError } from '../../../core/util/errors';
import { Release } from '../../../core/vendors/codeflare/releases';
import { API_VERSION, defaultImage, hasField, Kind, Resource } from '../../../core/vendors/codeflare/resources';
import { RESOURCE_RULES } from '../../../core/vendors/codeflare/rules';
import { TARGETING_FIELDS } from '../../../core/vendors/codeflare/rules/resources';
import { ManifestObject } from '../../app/manifest-object';
import { namedNamespace } from '../../operator/read-options';
import { pathOf } from '../../props/diagnostics';
import * as read from '../../props/read';
import { CodeFlareResourceProps, InstaScaleProps, McadProps } from './resource-props';

/** An instance of the Multi-Cluster App Dispatcher, which queues AppWrappers. */
export class Mcad extends Construct {
  /** The name of the resource. */
  public readonly name: string;
  /** Where the controller runs. */
  public readonly namespace: string;
  /** The MCAD, which is also the default child. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: McadProps) {
    const resource = readResource(scope, id, 'MCAD', props);
    super(scope, id);
    this.name = resource.metadata.name!;
    this.namespace = resource.metadata.namespace!;
    this.apiObjects = [new ManifestObject(this, 'Resource', resource)];
  }
}

/** An instance of InstaScale, which adds machines for queued AppWrappers. A namespace can have one. */
export class InstaScale extends Construct {
  /** The name of the resource. */
  public readonly name: string;
  /** Where the controller runs. */
  public readonly namespace: string;
  /** The InstaScale, which is also the default child. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: InstaScaleProps) {
    const resource = readResource(scope, id, 'InstaScale', props);
    super(scope, id);
    this.name = resource.metadata.name!;
    this.namespace = resource.metadata.namespace!;
    this.apiObjects = [new ManifestObject(this, 'Resource', resource)];
  }
}

// The operator pastes these two between double quotes in a YAML template, with no escaping.
const url = read.matching(/^[^"\\\n]*$/, 'Percent-encode double quotes, backslashes and line breaks.');
const agent = read.matching(
  /^[^,"\\\n]+$/,
  'Give one agent, as "<kubeconfig file>:<deployment name>", with no comma, double quote or backslash.',
);

const SHARED: Record<string, read.PropReader> = {
  operator: read.instanceOf('CodeFlareOperator', 'Give a CodeFlareOperator.'),
  name: read.objectName,
  namespace: read.dnsLabel,
  controllerImage: read.image,
  // The CRD takes no fraction as a number, so 0.5 becomes "500m".
  controllerResources: (...given) => conform(read.resources(...given), 'Resources').value,
  enableMonitoring: read.flag,
  // Plain JavaScript can pass these. They go on to the rule that says what to do instead.
  ...Object.fromEntries(TARGETING_FIELDS.map((field) => [field, (_where, _prop, value) => value])),
};

const OWN: Record<Kind, Record<string, read.PropReader>> = {
  MCAD: {
    multiCluster: read.flag,
    dispatcherMode: read.flag,
    preemptionEnabled: read.flag,
    agentConfigs: (...given) =>
      read
        .listOf(agent)(...given)
        .join(',') || undefined,
    quotaRestURL: url,
    podCreationTimeout: read.wholeNumber(-1, read.LARGEST_INT32),
  },
  InstaScale: { maxScaleoutAllowed: read.wholeNumber(0, read.LARGEST_INT32), useMachinePools: read.flag },
};

/** The custom resource of a construct's props. Throws what the checks would find in it alone. */
function readResource(scope: Construct, id: string, kind: Kind, props: CodeFlareResourceProps): Resource {
  const where = pathOf(scope, id);
  const readProps = read.struct({ ...SHARED, ...OWN[kind] }, ['operator']);
  const { operator, name = id, namespace, ...spec } = readProps(where, '', props);
  if (!DNS_SUBDOMAIN.accepts(name)) {
    throw propError(where, 'name', undefined, `Set it, as the id cannot be the name. ${DNS_SUBDOMAIN.fix}`);
  }
  const release: Release = operator._release;
  if (hasField(kind, 'controllerImage', release)) spec.controllerImage ??= defaultImage(kind, release);
  const metadata = { name, namespace: namedNamespace(where, scope, namespace) ?? operator.namespace };
  const resource = { apiVersion: API_VERSION, kind, metadata, spec };
  refuseFaults(where, resource, release);
  return resource;
}

function refuseFaults(where: string, resource: Resource, release: Release): void {
  const rules = RESOURCE_RULES.filter(({ severity }) => severity === 'error');
  const [fault] = rules.flatMap((rule) => [...rule.faultsOf(resource, release)]);
  if (!fault) return;
  const text = `${fault.message} ${fault.fix}`;
  throw fault.path
    ? propError(where, String(fault.path.at(-1)), fault.value, text)
    : new InputError(`${where}: ${text}`);
}

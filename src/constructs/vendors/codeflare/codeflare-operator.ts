import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { parseReference } from '../../../core/image/reference';
import { KubeObject, Labels } from '../../../core/kube/object';
import { mergeByName } from '../../../core/kube/pods';
import { knownVersionFor } from '../../../core/operator/based-on';
import { applyChanges } from '../../../core/operator/definition/apply-changes';
import { GLOBAL_OPERATORS_NAMESPACE } from '../../../core/operator/install/target';
import { generated, mainContainerOf } from '../../../core/operator/model';
import { propError } from '../../../core/util/errors';
import { JsonObject, recordsIn } from '../../../core/util/json';
import { withOwnCertificates } from '../../../core/vendors/codeflare/own-certificates';
import {
  CONFIGURED_RELEASE,
  findRelease,
  isPlaceholder,
  LAST_WITH_RESOURCES,
  PACKAGE,
  RAY_OPERANDS,
  Release,
  RELEASES,
} from '../../../core/vendors/codeflare/releases';
import { addObject } from '../../app/manifest-object';
import { apiObjectsOf } from '../../app/shared-objects';
import { Subscription } from '../../olm/subscription';
import { Operator } from '../../operator/operator';
import { OperatorDefinition } from '../../operator/operator-definition';
import { InstallMethod } from '../../operator/operator-options';
import { namedNamespace, OPTION_READERS } from '../../operator/read-options';
import { pathOf } from '../../props/diagnostics';
import * as read from '../../props/read';
import { configMapOf, readConfig, restartAnnotationsOf } from './config';
import { CodeFlareOperatorProps } from './operator-props';

type Props = CodeFlareOperatorProps;

const CHANNEL = 'alpha';
const COMMUNITY_CATALOG = { source: 'community-operators', sourceNamespace: 'openshift-marketplace' };

const CATALOG_PROPS = ['catalogSource', 'source', 'sourceNamespace'] as const;
const BUNDLE_PROPS = ['install', 'image', 'imagePullSecrets', 'certificates', 'replaces', 'skipCrds', 'omit'] as const;
const OPERAND_PROPS = { certGenerator: 'certGeneratorImage', oauthProxy: 'oauthProxyImage' } as const;

const READERS: Record<keyof Props, read.PropReader> = {
  ...OPTION_READERS,
  version: read.text,
  basedOn: read.text,
  bundle: read.word,
  catalogSource: read.instanceOf('CatalogSource', 'Give a CatalogSource, or its name as source.'),
  source: read.objectName,
  sourceNamespace: read.dnsLabel,
  config: readConfig,
  certGeneratorImage: read.image,
  oauthProxyImage: read.image,
};

/** What both ways to install add to upstream's operator. */
interface Additions {
  readonly operands: readonly { readonly name: string; readonly variable: string; readonly image: string }[];
  readonly configMap?: KubeObject;
  readonly podAnnotations?: Labels;
}

/** Installs the CodeFlare operator: from the community catalog, held at one version, or from your copy of its bundle. */
export class CodeFlareOperator extends Construct {
  /** The version that is installed. */
  public readonly version: string;
  /** The name of its CSV. */
  public readonly csvName: string;
  /** The `apiVersion` to write AppWrappers in. Undefined for a release that runs none. */
  public readonly appWrapperApiVersion?: string;
  /** Where the operator runs. */
  public readonly namespace: string;
  /** The Subscription, when there is no `bundle`. */
  public readonly subscription?: Subscription;
  /** The install of `bundle`, when there is one. */
  public readonly operator?: Operator;

  /** @internal */
  public readonly _release: Release;

  constructor(scope: Construct, id: string, props: CodeFlareOperatorProps) {
    const where = pathOf(scope, id);
    const given: Props = read.struct(READERS)(where, '', props ?? {});
    const definition = given.bundle === undefined ? undefined : readBundle(where, given.bundle);
    const [version, release] = readRelease(where, given, definition);
    refuseIdleProps(where, given, release);
    const configMap = given.config && configMapOf(given.config);
    const operands = operandsOf(given, release, definition);
    const additions = { operands, configMap, podAnnotations: configMap && restartAnnotationsOf(configMap) };

    super(scope, id);
    this.version = version;
    this.csvName = definition?.csvName ?? `${PACKAGE}.v${version}`;
    this.appWrapperApiVersion = release.appWrapperApi;
    this._release = release;
    if (definition) this.operator = this.installBundle(given, definition, additions);
    else this.subscription = this.subscribe(given, additions);
    const install = (this.operator ?? this.subscription)!;
    this.namespace = install.namespace;
    this.node.defaultChild = install.node.defaultChild;
  }

  /** Every object. The default child is the Subscription, the CSV or the operator's Deployment. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf([...(this.operator ?? this.subscription)!.apiObjects, ...this.node.children]);
  }

  private subscribe(props: Props, { operands, configMap, podAnnotations }: Additions): Subscription {
    const { catalogSource, source, sourceNamespace, nodes, resources, createNamespace } = props;
    const namespace = namedNamespace(this.node.path, this, props.namespace) ?? GLOBAL_OPERATORS_NAMESPACE;
    const images = operands.map(({ variable, image }) => ({ name: variable, value: image }));
    const env = mergeByName<JsonObject>(images, props.env ?? []);
    const subscription = new Subscription(this, 'Subscription', {
      packageName: PACKAGE,
      channel: CHANNEL,
      version: this.version,
      catalogSource,
      source: catalogSource ? source : (source ?? COMMUNITY_CATALOG.source),
      sourceNamespace: catalogSource ? sourceNamespace : (sourceNamespace ?? COMMUNITY_CATALOG.sourceNamespace),
      env: env.length > 0 ? (env as Props['env']) : undefined,
      annotations: podAnnotations,
      namespace,
      createNamespace,
      nodes,
      resources,
    });
    if (configMap) addObject(this, { ...configMap, metadata: { ...configMap.metadata, namespace } });
    return subscription;
  }

  private installBundle(props: Props, bundle: OperatorDefinition, additions: Additions): Operator {
    const { operands, configMap, podAnnotations } = additions;
    let model = bundle._model;
    if (operands.length > 0 || configMap) {
      model = applyChanges(this.node.path, model, {
        operands: Object.fromEntries(operands.map(({ name, image }) => [name, image])),
        operandEnv: Object.fromEntries(operands.map(({ name, variable }) => [name, variable])),
        // As a companion it is applied before the pod starts, which would else create one with the defaults.
        manifests: configMap && [generated(configMap)],
      });
    }
    if (props.install !== InstallMethod.CSV && !props.certificates) model = withOwnCertificates(model);
    const options = Object.fromEntries(Object.entries(props).filter(([prop]) => prop in OPTION_READERS));
    const operator = new Operator(this, 'Operator', { ...options, definition: OperatorDefinition._of(model) });
    operator._editPods(({ metadata }, container) => {
      if (container && podAnnotations) metadata!.annotations = { ...metadata!.annotations, ...podAnnotations };
    });
    return operator;
  }
}
read.register('CodeFlareOperator', CodeFlareOperator);

function readBundle(where: string, folder: string): OperatorDefinition {
  const definition = read.leadErrors(where, () => OperatorDefinition.fromBundle(folder));
  if (`${definition.name} ${definition.csvName}`.includes('codeflare')) return definition;
  throw propError(
    where,
    'bundle',
    folder,
    `It holds ${definition.csvName}. Give CodeFlare's bundle, or install this one with Operator.`,
  );
}

/** A prop that could have no effect is an error, since the user means something by it. */
function refuseIdleProps(where: string, props: Props, release: Release): void {
  const refuse = (names: readonly (keyof Props)[], fix: string): void => {
    const given = names.find((name) => props[name] !== undefined);
    if (given) throw propError(where, given, props[given], fix);
  };
  if (props.bundle === undefined) {
    refuse(BUNDLE_PROPS, 'A Subscription cannot set that. Give bundle too, or remove it.');
  } else {
    refuse(CATALOG_PROPS, 'A bundle is installed with no catalog. Remove one of the two.');
  }
  if (props.watch?._resolve(PACKAGE)) refuse(['watch'], 'CodeFlare supports only AllNamespaces. Remove it.');
  if (release.version !== CONFIGURED_RELEASE) {
    refuse(
      ['config'],
      `These are the settings of ${CONFIGURED_RELEASE}, not ${release.version}. Use that version, or remove it.`,
    );
  }
  if (!release.hasOperandVariables) {
    const since = RELEASES.find(({ hasOperandVariables }) => hasOperandVariables)!.version;
    refuse(
      Object.values(OPERAND_PROPS),
      `CodeFlare ${release.version} cannot be given it. Use ${since} or later, or remove it.`,
    );
  }
}

/** The prop, else what the user's bundle sets, else the default that is compiled in. */
function operandsOf(props: Props, release: Release, bundle?: OperatorDefinition): Additions['operands'] {
  if (!release.hasOperandVariables) return [];
  const env: JsonObject[] = recordsIn(bundle && mainContainerOf(bundle._model)?.env);
  return (Object.keys(OPERAND_PROPS) as (keyof typeof OPERAND_PROPS)[]).flatMap((operand) => {
    const { variable, image: stock, name } = RAY_OPERANDS[operand];
    const image = props[OPERAND_PROPS[operand]] ?? (env.some((entry) => entry.name === variable) ? undefined : stock);
    return image ? [{ name, variable, image }] : [];
  });
}

const PLACEHOLDER = "That is upstream's placeholder, which its Makefile replaces with a version.";

/** The one version that all names and defaults come from, and the known release that it counts as. */
function readRelease(where: string, props: Props, bundle?: OperatorDefinition): [string, Release] {
  const version = props.version ?? bundle?.version;
  const prop = props.version === undefined && bundle ? `the version of the bundle ${props.bundle}` : 'version';
  const refuse = (fix: string): Error => propError(where, prop, version, fix);

  if (isPlaceholder(version)) throw refuse(`${PLACEHOLDER} Use a release, such as ${LAST_WITH_RESOURCES}.`);
  if (isPlaceholder(parseReference(props.image)?.tag)) {
    throw propError(where, 'image', props.image, `${PLACEHOLDER} Use a real tag.`);
  }
  if (bundle && version !== bundle.version) {
    throw refuse(
      `The bundle in ${props.bundle} is ${bundle.version}. Give the bundle of ${version}, or leave version out.`,
    );
  }
  const known = RELEASES.map((release) => release.version);
  return [version!, findRelease(knownVersionFor(where, { version, basedOn: props.basedOn }, known, prop))!];
}

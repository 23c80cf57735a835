import { Construct } from 'constructs';
import { checkCluster } from '../../core/check/cluster';
import { Sourced } from '../../core/kube/object';
import { allContainersOf } from '../../core/kube/pods';
import { dependencyWarnings, installAsManifests } from '../../core/operator/install/as-manifests';
import {
  defaultNamespaceOf,
  defaultWatchOf,
  namespaceObject,
  refuseUnsupportedWatch,
} from '../../core/operator/install/target';
import { generated } from '../../core/operator/model';
import { isPlaceholderImage, isPlaceholderVersion } from '../../core/operator/placeholders';
import { isVersion, VERSION_FIX } from '../../core/operator/version-range';
import { propError, show } from '../../core/util/errors';
import { deepCopy } from '../../core/util/json';
import { originInConstruct } from '../../core/util/origin';
import { writeOwnedFiles } from '../../core/util/owned-files';
import { VENDORS } from '../../core/vendors';
import { reportFindings, targetAbove } from '../app/check-pass';
import { isCollecting, rewriteSideOutput } from '../app/image-pass';
import { sideOutputs } from '../app/pass';
import { installRootHook } from '../app/stages';
import { OperatorDefinition } from '../operator/operator-definition';
import { definitionValue } from '../operator/read-options';
import { pathOf, warn } from '../props/diagnostics';
import * as read from '../props/read';

/** A value of your own in a chart. Give `flag` or `env`. Its default is what the definition has there. */
export interface HelmChartValue {
  /**
   * The flag of the operator's container that the value sets, such as `--zap-log-level`.
   *
   * @default - the value sets a variable
   */
  readonly flag?: string;

  /**
   * The variable of the operator's container that the value sets.
   *
   * @default - the value sets a flag
   */
  readonly env?: string;

  /**
   * What the value is for, in `values.yaml` and the chart's README.
   *
   * @default - a sentence that names the flag or variable
   */
  readonly description?: string;

  /**
   * The only values that the render accepts.
   *
   * @default - any text, number or boolean
   */
  readonly allowedValues?: string[];
}

export interface HelmChartProps {
  /** The operator. */
  readonly definition: OperatorDefinition;

  /**
   * Values of your own, by name, beside those that every chart has.
   *
   * @default - none
   */
  readonly values?: Record<string, HelmChartValue>;

  /**
   * The name of the chart.
   *
   * @default - the definition's name
   */
  readonly name?: string;

  /**
   * The version of the chart. The definition's version is its `appVersion`.
   *
   * @default - the definition's version
   */
  readonly version?: string;
}

const TAKEN_NAMES = (
  'affinity certificates commonAnnotations commonLabels containers crds enabled extraArgs extraEnv global image ' +
  'imagePullPolicy imagePullSecrets images nodeSelector podAnnotations podLabels podSecurityContext priorityClassName ' +
  'replicas resources securityContext tolerations topologySpreadConstraints watchNamespaces workloads'
).split(' ');

const READERS: Record<keyof HelmChartProps, read.PropReader> = {
  definition: definitionValue,
  values: read.mapOf(
    read.satisfying(
      (name) => /^[a-z][A-Za-z\d]*$/.test(name) && !TAKEN_NAMES.includes(name),
      `Use a name in camel case, such as "logLevel", other than ${TAKEN_NAMES.join(', ')}.`,
    ),
    read.struct({
      flag: read.matching(/^--?\w[\w.-]*$/, 'Give the flag with its dashes and no value, such as "--log-level".'),
      env: read.matching(/^[A-Za-z_][\w.-]*$/, 'Give the name of a variable, such as "LOG_LEVEL".'),
      description: read.word,
      allowedValues: read.listOf(read.text, 1),
    }),
  ),
  name: read.objectName,
  version: read.satisfying(isVersion, VERSION_FIX),
};

/** A Helm chart that installs an operator as `Operator` does. It needs no Chart, and adds nothing to `dist/`: call `write`. */
export class HelmChart extends Construct {
  /** The operator. */
  public readonly definition: OperatorDefinition;
  /** The name of the chart. */
  public readonly name: string;
  /** The version of the chart. */
  public readonly version: string;

  private readonly values: Record<string, HelmChartValue>;

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    const where = pathOf(scope, id);
    const {
      definition,
      values = {},
      name,
      version,
    }: HelmChartProps = read.struct(READERS, ['definition'])(where, '', props);
    refuseUnbound(where, values);
    const chartName = read.objectName(
      where,
      name ? 'name' : "name, which defaults to the definition's,",
      name ?? definition.name,
    );
    const versionProp = version ? 'version' : "version, which defaults to the definition's,";
    const chartVersion = READERS.version(where, versionProp, version ?? definition.version);
    super(scope, id);
    this.definition = definition;
    this.name = chartName;
    this.version = chartVersion;
    this.values = values;
    sideOutputs.of(this.node.root).push({ construct: this, documents: () => this.plainInstall().objects });
    installRootHook(this);
  }

  /**
   * Checks the operator's objects, and writes the chart to a folder.
   *
   * It replaces and removes only files from an earlier `write`. If it throws, the folder is as it was.
   */
  public write(dir: string): void {
    const where = this.node.path;
    read.word(where, 'dir', dir);
    const { objects, warnings } = this.plainInstall();
    rewriteSideOutput(this, objects);
    if (isCollecting()) return;

    for (const warning of [...warnings, ...this.placeholderWarnings(objects)]) warn(this, warning);
    // A chart goes to many clusters, so only the version of a target holds for it.
    const target = { ...targetAbove(this), complete: false };
    reportFindings(this, checkCluster(objects, VENDORS, { installedCrds: target.crds, targetOf: () => target }));

    // An app that writes no chart need not load its templates.
    const { chartFiles } = require('../../core/helm/chart/files') as typeof import('../../core/helm/chart/files');
    const chart = chartFiles({
      where,
      name: this.name,
      version: this.version,
      model: this.definition._model,
      bindings: this.values,
      vendors: VENDORS,
      rewrite: (documents) => rewriteSideOutput(this, documents),
    });
    for (const warning of chart.warnings) warn(this, warning);
    read.leadErrors(where, () => writeOwnedFiles(dir, 'chart', chart.files));
  }

  /** Fresh copies of what the default values render in the operator's usual namespace, before any policy. */
  private plainInstall(): { objects: Sourced[]; warnings: string[] } {
    const [where, model] = [this.node.path, this.definition._model];
    const namespace = defaultNamespaceOf(where, model);
    const target = { where, namespace, watched: defaultWatchOf(model, namespace, false), isDefaultWatch: true };
    refuseUnsupportedWatch(model, target);
    const { before, workloads, after, warnings } = installAsManifests(model, target);
    const objects = [generated(namespaceObject(model, namespace)), ...before, ...workloads, ...after].map(
      ({ object, origin }) => ({
        object: deepCopy(object),
        origin: originInConstruct(origin, where),
      }),
    );
    return { objects, warnings: [...model.warnings, ...dependencyWarnings(target.where, model), ...warnings] };
  }

  private placeholderWarnings(objects: readonly Sourced[]): string[] {
    const images = objects.flatMap(({ object }) => allContainersOf(object).map(({ image }) => image));
    const found = [...(isPlaceholderVersion(this.version) ? [this.version] : []), ...images.filter(isPlaceholderImage)];
    return found.map(
      (text) => `${this.node.path}: ${show(text)} is a placeholder. Set the image and version of the release.`,
    );
  }
}

function refuseUnbound(where: string, values: Record<string, HelmChartValue>): void {
  const owners = new Map<string | undefined, string>();
  for (const [name, value] of Object.entries(values)) {
    const bound = value.flag ?? value.env;
    if (!value.flag === !value.env) throw propError(where, `values.${name}`, value, 'Give either flag or env.');
    if (owners.has(bound)) {
      throw propError(where, `values.${name}`, value, `values.${owners.get(bound)} sets that too. Keep one.`);
    }
    owners.set(bound, name);
  }
}

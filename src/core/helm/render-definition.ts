import { Changes } from '../operator/definition/changes';
import { modelFromObjects } from '../operator/definition/from-objects';
import { OperatorModel } from '../operator/model';
import { InputError } from '../util/errors';
import { JsonObject } from '../util/json';
import { defaultSettingOf, renderChart, RenderedObject, RenderSetting } from './render';
import { describeHeldBackCrds, describeMisspeltValues, describeUnstableFields } from './render-doubts';
import { ChartInput } from './render-input';

export interface ChartOptions {
  readonly values?: JsonObject;
  readonly releaseName?: string;
  readonly namespace?: string;
  readonly kubeVersion?: string;
}

/** What an install knows, and a chart's templates may ask. */
export interface InstallPlace {
  readonly namespace?: string;
  /** The target's version. */
  readonly kubernetes?: string;
}

export type ModelSource = (place: InstallPlace) => OperatorModel;

/** Gives a chart's model for any place. Helm runs once for each setting, and what is doubtful is looked for once. */
export function chartModelSource(
  where: string,
  chart: ChartInput,
  options: ChartOptions,
  changes: Changes,
): ModelSource {
  const defaults = defaultSettingOf(chart);
  const { values = defaults.values, releaseName = defaults.releaseName } = options;
  const models = new Map<string, OperatorModel>();
  let doubts: Doubts | undefined;
  const modelFor = (namespace: string, kubeVersion: string): OperatorModel => {
    const key = `${namespace} ${kubeVersion}`;
    if (models.has(key)) return models.get(key)!;
    const setting = { releaseName, namespace, kubeVersion, values };
    const objects = render(where, chart, setting);
    doubts ??= doubtsOf(where, chart, setting, objects);
    const model = modelFromObjects(where, objects, changes, { ...chart, releaseName, namespace });
    const warnings = [...model.warnings, ...doubts.warnings];
    return models.set(key, { ...model, warnings, missingCrdsWarning: doubts.missingCrds }).get(key)!;
  };
  const preferred = options.namespace ?? (changes.name ? `${changes.name}-system` : defaults.namespace);
  return ({ namespace, kubernetes }) => {
    const kubeVersion = withPatch(options.kubeVersion ?? kubernetes ?? defaults.kubeVersion);
    // A chart may put its operator in a namespace of its own choice, which is then the install's.
    return modelFor(namespace ?? modelFor(preferred, kubeVersion).shipped!.namespace!, kubeVersion);
  };
}

/** Helm 3 and 4 tell a chart different things of a version that has only two parts. */
function withPatch(version: string): string {
  return version.replace(/^v/, '').replace(/^\d+\.\d+$/, '$&.0');
}

function render(where: string, chart: ChartInput, setting: RenderSetting): RenderedObject[] {
  try {
    const objects = renderChart(chart, setting);
    if (objects.length > 0) return objects;
    throw new InputError(`${chart.path}: it renders no objects. Check values.`);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

interface Doubts {
  readonly warnings: readonly string[];
  readonly missingCrds?: string;
}

function doubtsOf(where: string, chart: ChartInput, setting: RenderSetting, objects: RenderedObject[]): Doubts {
  const fields = describeUnstableFields(objects, render(where, chart, setting));
  const fix = 'So every synth and apply changes them. Set values that fix them, or that leave them to cert-manager';
  const heldBack = describeHeldBackCrds(chart, setting, objects);
  const unstable = fields ? [`the chart ${chart.name} renders these differently each time: ${fields}. ${fix}.`] : [];
  const misspelt = describeMisspeltValues(
    chart,
    setting,
    (other) => other.length === objects.length && describeUnstableFields(objects, other) === fields,
  );
  return {
    warnings: [...unstable, ...misspelt].map((warning) => `${where}: ${warning}`),
    missingCrds: heldBack && `${where}: ${heldBack}`,
  };
}

import { groupKindOf, KubeObject, Sourced } from '../kube/object';
import { isCrd } from '../kube/scope';
import { formatPath } from '../operator/schema/conform';
import { InputError, isTypoOf, nearest } from '../util/errors';
import { deepEqual, getOwn, isRecord, Json, JsonObject, JsonPath, valueAt } from '../util/json';
import { renderChart, RenderSetting } from './render';
import { ChartInput, crdTemplateOf } from './render-input';

const MOST_SWITCHES_TRIED = 4;
const MOST_NAMED = 5;

/** CRDs that a chart renders only when a value asks for them. */
export interface HeldBackCrds {
  readonly crds: Sourced[];
  /** The value that turns them on, as it is written in code. */
  readonly values: string;
}

/** Turns on each switch for CRDs that is off by default and that the user has not set, until one gives more of them. */
export function heldBackCrds(
  chart: ChartInput,
  setting: RenderSetting,
  rendered: readonly Sourced[],
): HeldBackCrds | undefined {
  const present = new Set(crdsIn(rendered).map(({ object }) => object.metadata.name));
  const switches = switchesIn(chart.defaultValues, []).filter(isAboutCrds);
  if (switches.some((path) => valueAt(setting.values, path) !== undefined)) return undefined;
  // Where a chart has two, the nested one has replaced the other.
  for (const path of switches.sort((left, right) => right.length - left.length).slice(0, MOST_SWITCHES_TRIED)) {
    try {
      const more = renderChart(chart, { ...setting, values: withValue(setting.values, path) });
      const crds = crdsIn(more).filter(({ object }) => !present.has(object.metadata.name));
      if (crds.length > 0) return { crds, values: path.reduceRight<string>(spellEntry, 'true') };
    } catch (error) {
      // The switch may need other values, or rule out one that the user gave.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

/** A warning, unless the user has decided on the CRDs in the values. */
export function describeHeldBackCrds(
  chart: ChartInput,
  setting: RenderSetting,
  rendered: readonly Sourced[],
): string | undefined {
  const otherwise = 'or skipCrds on the install if the cluster has them';
  const heldBack = heldBackCrds(chart, setting, rendered);
  if (heldBack) {
    const names = abridged(
      heldBack.crds.map(({ object }) => object.metadata.name!),
      ', ',
    );
    return `the chart ${chart.name} holds back its CRDs (${names}). Set values: ${heldBack.values}, ${otherwise}.`;
  }
  if (crdsIn(rendered).length > 0 || switchesIn(setting.values, []).some(isAboutCrds)) return undefined;
  const template = crdTemplateOf(chart.path);
  const fix = `Set the values that it asks for, ${otherwise}`;
  return template && `the chart ${chart.name} holds back its CRDs, which are in ${template}. ${fix}.`;
}

function crdsIn(objects: readonly Sourced[]): Sourced[] {
  return objects.filter(({ object }) => isCrd(object));
}

function switchesIn(values: Json, path: readonly string[]): (readonly string[])[] {
  if (values === false) return [path];
  return isRecord(values) ? Object.entries(values).flatMap(([key, value]) => switchesIn(value, [...path, key])) : [];
}

function isAboutCrds(path: readonly string[]): boolean {
  const words = path.join('').replace(/customresourcedefinition/gi, 'crd');
  return /(crds?|customresources?)(install|create|enabled?|deploy)?$/i.test(words);
}

function withValue(values: Json, [key, ...rest]: readonly string[]): JsonObject {
  const map = isRecord(values) ? values : {};
  return { ...map, [key]: rest.length === 0 ? true : withValue(getOwn(map, key), rest) };
}

function spellEntry(value: string, key: string): string {
  return `{ ${/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key)}: ${value} }`;
}

/** Helm takes any value. One is misspelt if it is nearly one of the chart's, and the render is the same without it. */
export function describeMisspeltValues(
  chart: ChartInput,
  setting: RenderSetting,
  isSameRender: (objects: readonly Sourced[]) => boolean,
): string[] {
  return nearMissesIn(setting.values, chart.defaultValues, [])
    .slice(0, MOST_NAMED)
    .flatMap(({ path, meant }) => {
      try {
        if (!isSameRender(renderChart(chart, { ...setting, values: withoutValue(setting.values, path) }))) return [];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return [];
      }
      return `${formatPath(['values', ...path])} changes nothing in the chart ${chart.name}. Did you mean ${meant}?`;
    });
}

function nearMissesIn(given: Json, defaults: Json, path: readonly string[]): { path: string[]; meant: string }[] {
  if (!isRecord(given) || !isRecord(defaults)) return [];
  return Object.keys(given).flatMap((key) => {
    if (Object.hasOwn(defaults, key)) return nearMissesIn(given[key], defaults[key], [...path, key]);
    const meant = nearest(key, Object.keys(defaults));
    return meant && isTypoOf(key, meant) ? { path: [...path, key], meant } : [];
  });
}

function withoutValue(values: JsonObject, [key, ...rest]: readonly string[]): JsonObject {
  const { [key]: inner, ...others } = values;
  return rest.length === 0 ? others : { ...others, [key]: withoutValue(inner, rest) };
}

/** Names what differs between two renders, and never its value: that is usually a key. */
export function describeUnstableFields(first: readonly Sourced[], second: readonly Sourced[]): string | undefined {
  const label = (object: KubeObject): string => `${object.kind} ${object.metadata.name}`;
  const key = (object: KubeObject): string => `${groupKindOf(object)}/${object.metadata.namespace}/${label(object)}`;
  const others = new Map(second.map(({ object }) => [key(object), object]));
  const places = first.flatMap(({ object }) => {
    const other = others.get(key(object));
    if (!other) return [`metadata.name of a ${object.kind}`];
    const fields = differences(object, other, []).map((path) => formatPath(path).replace(/\[\d+\]/g, '[]'));
    return fields.length > 0 ? [`${abridged([...new Set(fields)], ', ')} of ${label(object)}`] : [];
  });
  return places.length > 0 ? abridged(places, '; ') : undefined;
}

function differences(left: Json, right: Json, path: JsonPath): JsonPath[] {
  if (deepEqual(left, right)) return [];
  if (Array.isArray(left) && Array.isArray(right) && left.length === right.length) {
    return left.flatMap((item, index) => differences(item, right[index], [...path, index]));
  }
  if (!isRecord(left) || !isRecord(right)) return [path];
  const keys = Object.keys({ ...left, ...right });
  return keys.flatMap((key) => differences(getOwn(left, key), getOwn(right, key), [...path, key]));
}

function abridged(items: readonly string[], separator: string): string {
  const rest = items.length - MOST_NAMED;
  return [...items.slice(0, MOST_NAMED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}

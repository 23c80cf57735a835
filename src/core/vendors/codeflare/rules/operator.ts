import { Problem, Rule } from '../../../check/rule';
import { describeObject } from '../../../kube/object';
import { heldCsvOf } from '../../../kube/olm';
import { nearest, show } from '../../../util/errors';
import { isRecord, Json } from '../../../util/json';
import {
  APP_WRAPPER_OPTIONS,
  CONFIG_FILE,
  CONFIG_KEY,
  CONFIG_MAP,
  configMapsIn,
  fieldOf,
  parseConfig,
  Section,
  ValueType,
} from '../config';
import { findInstallation, findSubscription } from '../installation';
import { CONFIGURED_RELEASE, EMBEDDED_CONTROLLER_API, LAST_WITH_RESOURCES, PACKAGE } from '../releases';
import { appWrappersIn, resourcesIn } from '../resources';
import { Fault } from './resources';

export const subscriptionNotHeld: Rule = {
  id: 'codeflare-subscription-not-held',
  // A private catalog may end at a release that still has the kinds.
  severity: 'warning',
  summary:
    'A Subscription to CodeFlare that follows its channel, and so moves to a release without MCAD and InstaScale.',
  *check({ objects }): Iterable<Problem> {
    const [resource] = resourcesIn(objects);
    const at = resource && findSubscription(objects);
    if (!at || heldCsvOf(at.object)) return;
    yield {
      at,
      message: `OLM will move to the head of the channel, where nothing runs ${describeObject(resource.object)}.`,
      fix: `Set installPlanApproval to Manual and startingCSV to ${PACKAGE}.v${LAST_WITH_RESOURCES}.`,
    };
  },
};

const GO_DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/;

const TYPES: Record<ValueType | 'section', [accepts: (value: Json) => boolean, wanted: string]> = {
  // The operator's parser turns any scalar into text where it wants text.
  text: [(value) => typeof value !== 'object', 'text'],
  flag: [(value) => typeof value === 'boolean', 'true or false'],
  number: [(value) => typeof value === 'number', 'a number'],
  integer: [Number.isInteger, 'a whole number'],
  nanoseconds: [Number.isInteger, 'a whole number of nanoseconds, such as 300000000000 for five minutes'],
  duration: [
    (value) => typeof value === 'string' && GO_DURATION.test(value),
    'a duration with its unit, such as "15s"',
  ],
  taints: [isRecord, 'a map from resource names to lists of taints'],
  section: [isRecord, 'a map'],
};

export const configFile: Rule = {
  id: 'codeflare-config',
  severity: 'error',
  summary: "A ConfigMap on which CodeFlare's operator exits, or (as a warning) a key in it that the operator ignores.",
  *check({ objects }): Iterable<Problem> {
    for (const at of configMapsIn(objects)) {
      const parsed = parseConfig(at);
      if (!parsed) {
        const message = 'The operator exits unless this ConfigMap has exactly one key.';
        yield { at, path: ['data'], message, fix: `Keep its settings in ${CONFIG_KEY}, and move the rest away.` };
        continue;
      }
      const path = ['data', parsed.key];
      if (parsed.fault) yield { at, path, message: 'The operator exits, as it cannot read this.', fix: parsed.fault };
      // Other releases have keys of their own.
      const knowsAllKeys = findInstallation(objects)?.release?.version === CONFIGURED_RELEASE;
      for (const fault of faultsIn(parsed.content, CONFIG_FILE, [], knowsAllKeys)) yield { ...fault, at, path };
    }
  },
};

function* faultsIn(value: Json, type: Section | ValueType, path: string[], knowsAllKeys: boolean): Iterable<Fault> {
  if (value == null) return;
  const [accepts, wanted] = TYPES[typeof type === 'string' ? type : 'section'];
  if (!accepts(value)) {
    yield {
      message: `The operator exits, as ${path.join('.') || 'the file'} is ${show(value)}.`,
      fix: `Give ${wanted}.`,
    };
    return;
  }
  if (typeof type === 'string') return;
  for (const key of Object.keys(value)) {
    const field = fieldOf(type, key);
    const ignored = { severity: 'warning' as const, message: `The operator ignores ${[...path, key].join('.')}.` };
    if (field) {
      yield* faultsIn(value[key], field, [...path, key], knowsAllKeys);
    } else if (type === CONFIG_FILE.appwrapper && fieldOf(APP_WRAPPER_OPTIONS, key)) {
      yield { ...ignored, fix: 'Move it under appwrapper.Config.' };
    } else if (knowsAllKeys) {
      yield { ...ignored, fix: `Remove it; the nearest key is ${nearest(key, Object.keys(type))}.` };
    }
  }
}

export const appWrapperApi: Rule = {
  id: 'codeflare-appwrapper-api',
  severity: 'error',
  summary: 'An AppWrapper in another API group or version than the installed CodeFlare serves.',
  *check({ objects }): Iterable<Problem> {
    const appWrappers = appWrappersIn(objects);
    const release = appWrappers.length > 0 ? findInstallation(objects)?.release : undefined;
    if (!release?.appWrapperApi) return;
    for (const at of appWrappers.filter(({ object }) => object.apiVersion !== release.appWrapperApi)) {
      yield {
        at,
        path: ['apiVersion'],
        value: at.object.apiVersion,
        message: `CodeFlare ${release.version} runs only AppWrappers of ${release.appWrapperApi}.`,
        fix: "Write it for that API, or change the operator's version.",
      };
    }
  },
};

export const appWrapperDisabled: Rule = {
  id: 'codeflare-appwrapper-disabled',
  // The ConfigMap may be on the cluster already.
  severity: 'warning',
  summary: 'An AppWrapper beside a CodeFlare operator whose ConfigMap does not turn on the AppWrapper controller.',
  *check({ objects }): Iterable<Problem> {
    const at = appWrappersIn(objects).find(({ object }) => object.apiVersion === EMBEDDED_CONTROLLER_API);
    if (!at || findInstallation(objects)?.release?.appWrapperApi !== EMBEDDED_CONTROLLER_API) return;
    const sections = configMapsIn(objects).map((map) => fieldOf<never>(parseConfig(map)?.content, 'appwrapper'));
    if (sections.some((section) => fieldOf(section, 'enabled') === true)) return;
    yield {
      at,
      message:
        "CodeFlare's AppWrapper controller is off by default while its webhooks are installed, so they refuse every AppWrapper.",
      fix: `Set appwrapper.enabled to true in the operator's config, the ConfigMap ${CONFIG_MAP}.`,
    };
  },
};

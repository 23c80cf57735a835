import { Problem, Rule } from '../../../check/rule';
import { parseReference } from '../../../image/reference';
import { LONGEST_LABEL_VALUE } from '../../../kube/names';
import { describeObject, identityOf, Sourced } from '../../../kube/object';
import { compareVersions, isVersion } from '../../../operator/version-range';
import { describeOrigin } from '../../../util/origin';
import { findInstallation } from '../installation';
import {
  findRelease,
  FIRST_MCAD_IN_NEW_GROUP,
  isPlaceholder,
  LAST_WITH_RESOURCES,
  NEW_GROUP_API,
  OLD_GROUP_API,
  Release,
} from '../releases';
import { defaultImage, hasField, Kind, KINDS, Resource, resourcesIn } from '../resources';

export type Fault = Omit<Problem, 'at'>;

/** A rule that needs only one MCAD or InstaScale, so that a construct can run it at the call too. */
export interface ResourceRule extends Rule {
  /** @param release the operator's, where it is known */
  faultsOf(resource: Resource, release: Release | undefined): Iterable<Fault>;
}

function resourceRule(rule: Omit<ResourceRule, 'check'>): ResourceRule {
  return {
    ...rule,
    *check({ objects }) {
      const resources = resourcesIn(objects);
      const release = resources.length > 0 ? findInstallation(objects)?.release : undefined;
      for (const at of resources) {
        for (const fault of rule.faultsOf(at.object, release)) yield { ...fault, at };
      }
    },
  };
}

export const kindRemoved = resourceRule({
  id: 'codeflare-kind-removed',
  severity: 'error',
  summary: `An MCAD or InstaScale beside a CodeFlare operator later than ${LAST_WITH_RESOURCES}, which has neither kind.`,
  *faultsOf({ kind }, release) {
    if (!release || release.tags) return;
    yield {
      message: `CodeFlare ${release.version} has no ${kind} kind; ${LAST_WITH_RESOURCES} was the last release with it.`,
      fix: `Set the operator's version to ${LAST_WITH_RESOURCES}, or remove this resource and queue with Kueue and the operator's own AppWrapper controller.`,
    };
  },
});

export const fieldTooNew = resourceRule({
  id: 'codeflare-field-too-new',
  severity: 'error',
  summary: 'A field of an MCAD or InstaScale, such as `controllerImage`, that the installed release does not have yet.',
  *faultsOf({ kind, spec }, release) {
    for (const [field, since] of Object.entries(KINDS[kind].addedIn)) {
      if (!release || spec?.[field] == null || hasField(kind, field, release)) continue;
      yield {
        path: ['spec', field],
        value: spec[field],
        message: `${kind} has no such field in CodeFlare ${release.version}.`,
        fix: `Set the operator's version to ${since} or later, or remove the field.`,
      };
    }
  },
});

/** What users try, in a pod's words and in this library's. */
export const TARGETING_FIELDS = [
  'nodes',
  'nodeSelector',
  'nodeName',
  'tolerations',
  'affinity',
  'topologySpreadConstraints',
];

export const nodeTargeting = resourceRule({
  id: 'codeflare-node-targeting',
  severity: 'error',
  summary: 'A node selector, tolerations or affinity on an MCAD or InstaScale, which have no such fields.',
  *faultsOf({ kind, spec }) {
    for (const field of TARGETING_FIELDS.filter((name) => spec?.[name] != null)) {
      yield {
        path: ['spec', field],
        value: spec[field],
        message: `${kind} has no field for node targeting in any release.`,
        fix: 'Remove it, and steer the whole namespace with the annotations openshift.io/node-selector (elsewhere scheduler.alpha.kubernetes.io/node-selector) and scheduler.alpha.kubernetes.io/defaultTolerations.',
      };
    }
  },
});

const COUNTS: Record<Kind, { field: string; revertsTo: number; fix: string }> = {
  MCAD: { field: 'podCreationTimeout', revertsTo: -1, fix: 'Use 1 or more milliseconds, or -1 for no timeout.' },
  InstaScale: {
    field: 'maxScaleoutAllowed',
    revertsTo: 15,
    fix: 'Use 1 or more, or remove the InstaScale to stop all scaling.',
  },
};

export const zeroReverted = resourceRule({
  id: 'codeflare-zero-reverted',
  severity: 'error',
  summary: 'A `podCreationTimeout` or `maxScaleoutAllowed` of 0, which the operator turns back into the default.',
  *faultsOf({ kind, spec }) {
    const { field, revertsTo, fix } = COUNTS[kind];
    if (spec?.[field] !== 0) return;
    const message = `The operator drops a zero when it updates the resource, and the default of ${revertsTo} comes back.`;
    yield { path: ['spec', field], value: 0, message, fix };
  },
});

export const placeholderTag = resourceRule({
  id: 'codeflare-placeholder-tag',
  severity: 'error',
  summary: "A `controllerImage` with the tag `release-v0.0.0` or `v0.0.0`, upstream's placeholder for a version.",
  *faultsOf({ kind, spec }, release) {
    if (!isPlaceholder(parseReference(spec?.controllerImage)?.tag)) return;
    const example = defaultImage(kind, release) ?? defaultImage(kind, findRelease(LAST_WITH_RESOURCES));
    yield {
      path: ['spec', 'controllerImage'],
      value: spec.controllerImage,
      message: "That tag is upstream's placeholder, which its Makefile replaces with a version.",
      fix: `Use the tag of a real build, as in ${example}.`,
    };
  },
});

export const nameTooLong = resourceRule({
  id: 'codeflare-name-too-long',
  severity: 'error',
  summary: 'An MCAD or InstaScale whose name is too long for the label that the operator makes of it.',
  *faultsOf({ kind, metadata: { name = '' } }) {
    const { appPrefix } = KINDS[kind];
    const longest = LONGEST_LABEL_VALUE - appPrefix.length;
    if (name.length <= longest) return;
    yield {
      path: ['metadata', 'name'],
      value: name,
      message: `The operator labels its objects "app: ${appPrefix}<name>", which the server would refuse.`,
      fix: `Use a name of at most ${longest} characters.`,
    };
  },
});

// `release-v1.34.1`, `main-v1.30.0`, `v1.34.1-patched`. A number far from MCAD's, such as `1.0.0`, is the user's own.
const MCAD_VERSION = /(?:^|[-_])v?(1\.[2-9]\d\.\d+)(?:$|[-_])/;

export const mcadApiGroup = resourceRule({
  id: 'codeflare-mcad-api-group',
  severity: 'warning',
  summary: "An MCAD image whose tag is from the other side of the change of AppWrapper's API group than the operator.",
  *faultsOf({ kind, spec }, release) {
    const tag = kind === 'MCAD' ? parseReference(spec?.controllerImage)?.tag : undefined;
    const version = MCAD_VERSION.exec(tag ?? '')?.[1];
    if (!release?.tags || !isVersion(version)) return;
    const isOlder = compareVersions(version!, FIRST_MCAD_IN_NEW_GROUP) < 0;
    const watched = isOlder ? OLD_GROUP_API : NEW_GROUP_API;
    if (watched === release.appWrapperApi) return;
    yield {
      path: ['spec', 'controllerImage'],
      value: spec.controllerImage,
      message: `MCAD ${version} watches AppWrappers in ${watched}, and CodeFlare ${release.version} installs ${release.appWrapperApi}.`,
      fix: isOlder
        ? `Use a build of MCAD ${FIRST_MCAD_IN_NEW_GROUP} or later, or CodeFlare 0.2.2.`
        : `Use a build of MCAD before ${FIRST_MCAD_IN_NEW_GROUP}, or CodeFlare 0.2.3.`,
    };
  },
});

export const noEffect = resourceRule({
  id: 'codeflare-no-effect',
  severity: 'warning',
  summary: '`enableMonitoring: false` or `multiCluster: true`, neither of which changes what the operator makes.',
  *faultsOf({ kind, spec }) {
    if (spec?.enableMonitoring === false) {
      const message = 'The operator makes nothing of this field, and turns false back into true.';
      yield { path: ['spec', 'enableMonitoring'], value: false, message, fix: 'Remove it.' };
    }
    if (kind === 'MCAD' && spec?.multiCluster === true) {
      const fix = 'Remove it; dispatcherMode and agentConfigs are what reach other clusters.';
      yield { path: ['spec', 'multiCluster'], value: true, message: 'The operator makes nothing of this field.', fix };
    }
  },
});

export const missingSpec = resourceRule({
  id: 'codeflare-missing-spec',
  severity: 'warning',
  summary: 'An MCAD or InstaScale with no `spec`, to which the API server applies no defaults.',
  *faultsOf({ kind, spec }) {
    if (spec != null) return;
    const limit = kind === 'MCAD' ? 'timeout' : 'scale-out limit';
    yield {
      message: `Without a spec no defaults apply, so the controller starts with a ${limit} of 0.`,
      fix: 'Add "spec: {}".',
    };
  },
});

export const nameCollision: Rule = {
  id: 'codeflare-name-collision',
  severity: 'error',
  summary: 'Two MCADs or InstaScales of one name in different namespaces, or two InstaScales in one namespace.',
  *check({ objects }): Iterable<Problem> {
    const resources = resourcesIn(objects);
    for (const [at, other] of clashes(resources, ({ kind, metadata }) => `${kind}/${metadata.name}`)) {
      yield {
        at,
        path: ['metadata', 'name'],
        value: at.object.metadata.name,
        message: `The operator names cluster roles and bindings after it, without the namespace, so it and ${other} would overwrite each other's.`,
        fix: 'Give one of the two another name.',
      };
    }
    const scalers = resources.filter(({ object }) => object.kind === 'InstaScale');
    for (const [at, other] of clashes(scalers, ({ metadata }) => metadata.namespace ?? '')) {
      yield {
        at,
        message: `It and ${other} would both write the namespace's one ConfigMap, instascale-config.`,
        fix: 'Remove one of the two, or move it to another namespace.',
      };
    }
  },
};

/** Each resource whose key an earlier one has, with that one described. One object defined twice is another rule's. */
function* clashes(
  resources: readonly Sourced<Resource>[],
  keyOf: (resource: Resource) => string,
): Iterable<[Sourced, string]> {
  const firsts = new Map<string, Sourced>();
  for (const entry of resources) {
    const first = firsts.get(keyOf(entry.object));
    if (!first) {
      firsts.set(keyOf(entry.object), entry);
    } else if (identityOf(first.object) !== identityOf(entry.object)) {
      yield [entry, `${describeObject(first.object)} (${describeOrigin(first.origin)})`];
    }
  }
}

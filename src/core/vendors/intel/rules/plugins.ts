import { Problem, Rule } from '../../../check/rule';
import { describeObject } from '../../../kube/object';
import { groupBy } from '../../../util/collections';
import { isRecord } from '../../../util/json';
import { copiesAnnotations } from '../daemon-set';
import { IMAGE_VARIABLE } from '../image-variables';
import { Installation, installationsIn } from '../installation';
import { PULL_SECRET_VARIABLE } from '../names';
import { isServed, Plugin, pluginsIn, specOf } from '../plugins';
import { findCrd } from '../recognise-release';
import { describeSpan, has, Release, Trait } from '../releases';
import { idleFields, schemaFaults, SpecFault } from '../spec-faults';
import { webhookFaults } from '../webhook';

/**
 * The faults of a plugin's spec that hold whichever of its candidate releases is installed.
 * Where the release is not known, they are only warnings.
 */
function certainProblems(plugin: Plugin, faultsIn: (release: Release) => SpecFault[]): Problem[] {
  const [newest, ...others] = plugin.candidates.map(faultsIn).reverse();
  const doubt = plugin.isKnown ? {} : { severity: 'warning' as const };
  return newest
    .filter(({ path }) => others.every((faults) => faults.some((fault) => fault.path[0] === path[0])))
    .map((fault) => ({ ...fault, at: plugin.at, path: ['spec', ...fault.path], ...doubt }));
}

export const webhook: Rule = {
  id: 'intel-webhook',
  severity: 'error',
  summary: "An Intel plugin with an image or a mix of fields that the installed release's webhook refuses.",
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter(isServed)
      .flatMap((plugin) =>
        certainProblems(plugin, (release) => webhookFaults(plugin.device, release, specOf(plugin, release))),
      ),
};

export const field: Rule = {
  id: 'intel-field',
  severity: 'error',
  summary: 'An Intel plugin with a field or value that the installed release lacks, where its CRD is not at hand.',
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter((plugin) => isServed(plugin) && isRecord(plugin.at.object.spec) && !findCrd(objects, plugin.device))
      .flatMap((plugin) =>
        certainProblems(plugin, (release) => schemaFaults(plugin.device, release, plugin.at.object.spec)),
      ),
};

export const pluginsConflict: Rule = {
  id: 'intel-plugins-conflict',
  severity: 'error',
  summary: 'Two Intel plugins of one kind that the webhook does not take together.',
  check: ({ objects }) =>
    [...groupBy(pluginsIn(objects).filter(isServed), ({ device }) => device).values()].flatMap(([first, ...others]) =>
      others.flatMap((other) => conflict(first, other)),
    ),
};

function conflict(first: Plugin, second: Plugin): Problem[] {
  const { at, device, release } = second;
  if (at.object.metadata.name === first.at.object.metadata.name) return [];
  const other = describeObject(first.at.object);
  if (!has(release, 'manyPerKind')) {
    const message = `The webhook of ${release.version} takes one ${device.kind}, and there is also ${other}.`;
    return [{ at, message, fix: `Keep one, or use release ${describeSpan('manyPerKind')}.` }];
  }
  const [theirs, ours] = [first, second].map((plugin) => Boolean(specOf(plugin, release).resourceManager));
  if (theirs === ours) return [];
  const message = `The webhook of ${release.version} wants the same value on every GPU plugin, and ${other} has the other.`;
  return [{ at, path: ['spec', 'resourceManager'], value: ours, message, fix: 'Set it on both or on neither.' }];
}

const APPARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';

export const noEffect: Rule = {
  id: 'intel-no-effect',
  severity: 'warning',
  summary: 'A field of an Intel plugin, or a variable of the operator, that the installed release ignores.',
  check: ({ objects }) => [
    ...pluginsIn(objects)
      .filter(isServed)
      .flatMap((plugin) => [...ofSpec(plugin), ...ofAnnotations(plugin)]),
    ...installationsIn(objects).flatMap(ofVariables),
  ],
};

function ofSpec(plugin: Plugin): Problem[] {
  const faults = idleFields(plugin.device, plugin.release, specOf(plugin, plugin.release));
  return faults.map((fault) => ({ ...fault, at: plugin.at, path: ['spec', ...fault.path] }));
}

function ofAnnotations({ at, device, candidates, release }: Plugin): Problem[] {
  if (candidates.some((candidate) => copiesAnnotations(device, candidate))) return [];
  return Object.keys(at.object.metadata.annotations ?? {})
    .filter((key) => key.startsWith(APPARMOR_PREFIX))
    .map((key) => ({
      at,
      path: ['metadata', 'annotations', key],
      message: `Release ${release.version} does not copy annotations to this plugin's pods.`,
      fix: 'Remove it. If the pods need it, run the plugin as a DaemonSet.',
    }));
}

function ofVariables({ owner, env, envPath, candidates }: Installation): Problem[] {
  return env.flatMap(({ name, value }, index) => {
    const trait = traitThatReads(name);
    if (!trait || !value || candidates.length === 0 || candidates.some((release) => has(release, trait))) return [];
    const message = `Release ${candidates[candidates.length - 1].version} does not read ${name}.`;
    return [
      { at: owner, path: [...envPath, index], message, fix: `Remove it, or use release ${describeSpan(trait)}.` },
    ];
  });
}

function traitThatReads(name: string): Trait | undefined {
  if (name === PULL_SECRET_VARIABLE) return 'pullSecretVariable';
  return IMAGE_VARIABLE.test(name) ? 'imageVariables' : undefined;
}

import { Problem, Rule } from '../../../check/rule';
import { copiesAnnotations } from '../daemon-set';
import { IMAGE_VARIABLE } from '../image-variables';
import { Installation, installationsIn } from '../installation';
import { PULL_SECRET_VARIABLE } from '../names';
import { isServed, Plugin, pluginsIn, specOf } from '../plugins';
import { describeSpan, has, Trait } from '../releases';
import { idleFields } from '../spec-faults';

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

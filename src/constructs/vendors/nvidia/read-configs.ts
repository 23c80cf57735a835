import { LABEL_VALUE } from '../../../core/kube/names';
import { formatPath } from '../../../core/operator/schema/conform';
import { propError } from '../../../core/util/errors';
import { deepCopy, Json, JsonObject } from '../../../core/util/json';
import { configFaults, MIG_STRATEGIES } from '../../../core/vendors/nvidia/config-file';
import { toYaml } from '../../../core/yaml/write';
import * as read from '../../props/read';
import { NvidiaConfig, NvidiaSharing } from './props';

/** The plugin's own checks judge these, in `fileOf`. */
const judgedLater: read.PropReader = (_where, _prop, value) => value;

export const sharing = read.struct({
  replicas: judgedLater,
  resources: read.listOf(read.struct({ name: judgedLater, replicas: judgedLater })),
  renameByDefault: read.flag,
  failRequestsGreaterThanOne: read.flag,
});

const configName = read.satisfying(
  (name) => name !== '' && LABEL_VALUE.accepts(name),
  `A node's label must be able to name it. ${LABEL_VALUE.fix}`,
);

export const configs: read.PropReader = (where, prop, value) => {
  const entry = read.struct({ timeSlicing: sharing, mps: sharing, migStrategy: read.oneOf(MIG_STRATEGIES) });
  const given = read.mapOf(configName, entry)(where, prop, value);
  if (Object.keys(given).length === 0) throw propError(where, prop, value, 'Give at least one config, by name.');
  return given;
};

/**
 * The text of one config file, with only the keys that were given. Throws on what the plugin would exit at.
 *
 * @param prefix leads the names of the config's props in an error
 * @param pluginMigStrategy the one that is set for the whole plugin
 */
export function fileOf(where: string, prefix: string, config: NvidiaConfig, pluginMigStrategy?: string): string {
  const { timeSlicing, mps, migStrategy } = config;
  if (timeSlicing && mps) {
    throw propError(
      where,
      `${prefix}timeSlicing`,
      timeSlicing,
      `The plugin ignores it beside ${prefix}mps. Keep one of the two.`,
    );
  }
  const method = mps ? 'mps' : 'timeSlicing';
  const shared = mps ?? timeSlicing;
  const file: Json = deepCopy({
    version: 'v1',
    flags: migStrategy && { migStrategy },
    sharing: shared && { [method]: replicationOf(where, prefix + method, shared) },
  });
  const fault = configFaults(file, { env: { MIG_STRATEGY: pluginMigStrategy } }).find(({ isRefused }) => isRefused);
  if (!fault) return toYaml(file).trimEnd();
  const isShort = shared?.replicas !== undefined && fault.path.at(-1) === 'replicas';
  const path = isShort ? [method, 'replicas'] : fault.path.slice(1);
  throw propError(where, prefix + formatPath(path), path.length === 1 ? shared : fault.value, fault.fix);
}

function replicationOf(where: string, prop: string, { replicas, resources, ...flags }: NvidiaSharing): JsonObject {
  if ((replicas === undefined) === (resources === undefined)) {
    const fix = resources
      ? `${prop}.resources is given too. Keep one of the two.`
      : 'Give replicas, or a list of resources.';
    throw propError(where, `${prop}.replicas`, replicas, fix);
  }
  return { ...flags, resources: resources ?? [{ name: 'nvidia.com/gpu', replicas }] };
}

export function filesOf(
  where: string,
  given: Record<string, NvidiaConfig>,
  pluginMigStrategy?: string,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(given).map(([name, config]) => [name, fileOf(where, `configs.${name}.`, config, pluginMigStrategy)]),
  );
}

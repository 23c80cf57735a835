import { describeSourced } from '../../../check/finding';
import { Cluster, Problem } from '../../../check/rule';
import { Sourced } from '../../../kube/object';
import { ObjectSet } from '../../../kube/object-set';
import { containersOf } from '../../../kube/pods';
import { formatPath } from '../../../operator/schema/conform';
import { oncePer } from '../../../util/collections';
import { InputError, show } from '../../../util/errors';
import { getOwn, isRecord, Json, JsonPath, recordsIn, stringsIn } from '../../../util/json';
import { parseDocuments } from '../../../yaml/parse';
import { isLabelProvided, mayShareNode } from '../../gpu-nodes';
import { configFaults, ConfigReader, usesMps } from '../config-file';
import { operatorsIn } from '../images';
import { CLUSTER_POLICY, CONFIG_LABEL, GFD_PROGRAM, MPS_LABEL, MPS_PROGRAM, PLUGIN_PROGRAM } from '../names';
import { isEnabled } from '../operands';
import { Daemon, daemonsIn, envOf, versionOf } from '../workloads';

/** A ConfigMap, as one plugin or ClusterPolicy reads it. */
interface ConfigUse extends ConfigReader {
  readonly user: Sourced;
  readonly daemon?: Daemon;
  readonly configMap: Sourced;
  readonly files: readonly ConfigFile[];
  /** Absent where no config manager chooses among the files. */
  readonly choice?: { readonly byDefault?: string; readonly fallbacks: readonly string[]; readonly path?: JsonPath };
}

interface ConfigFile {
  readonly name: string;
  readonly config?: Json;
  readonly syntaxError?: string;
}

const usesIn = oncePer((objects: ObjectSet): ConfigUse[] => [
  ...daemonsIn(objects, PLUGIN_PROGRAM).flatMap((daemon) => useByPlugin(objects, daemon) ?? []),
  ...objects.ofKind(CLUSTER_POLICY).flatMap((policy) => useByPolicy(objects, policy) ?? []),
]);

function useByPlugin(objects: ObjectSet, daemon: Daemon): ConfigUse | undefined {
  const { at: user, pod, container, env, version } = daemon;
  const manager = containersOf(pod).find(({ command }) => stringsIn(command)[0] === 'config-manager');
  const settings = envOf(manager?.env);
  const flag = /--config-file[= ](\S+)/.exec(stringsIn(container.args).join(' '))?.[1];
  const place = manager ? settings.CONFIG_FILE_SRCDIR : (flag ?? env.CONFIG_FILE);
  if (!place) return undefined;
  const mount = recordsIn((manager ?? container).volumeMounts).find(
    ({ mountPath }) => typeof mountPath === 'string' && `${place}/`.startsWith(mountPath.replace(/\/?$/, '/')),
  );
  const source: Json = recordsIn(pod.volumes).find(({ name }) => name === mount?.name)?.configMap;
  const configMap =
    typeof source?.name === 'string' && objects.find('ConfigMap', user.object.metadata.namespace, source.name);
  if (!configMap) return undefined;
  const use = { user, daemon, configMap, env, version };
  if (!manager) {
    const file = (mount as Json).subPath ?? place.slice(place.lastIndexOf('/') + 1);
    const key = recordsIn(source.items).find(({ path }) => path === file)?.key ?? file;
    return { ...use, files: filesIn(configMap).filter(({ name }) => name === key) };
  }
  const choice = { byDefault: settings.DEFAULT_CONFIG, fallbacks: settings.FALLBACK_STRATEGIES?.split(',') ?? [] };
  return { ...use, files: filesIn(configMap), choice };
}

function useByPolicy(objects: ObjectSet, user: Sourced): ConfigUse | undefined {
  const { devicePlugin, mig } = user.object.spec ?? {};
  const named = objects.ofKind('ConfigMap').filter(({ object }) => object.metadata.name === devicePlugin?.config?.name);
  const namespace = operatorsIn(objects)[0]?.object.metadata.namespace;
  const configMap = named.find(({ object }) => !namespace || (object.metadata.namespace ?? namespace) === namespace);
  if (!devicePlugin?.config?.name || !configMap) return undefined;
  return {
    user,
    configMap,
    files: filesIn(configMap),
    env: { MIG_STRATEGY: stringsIn([mig?.strategy])[0] || undefined, ...envOf(devicePlugin.env) },
    version: versionOf(devicePlugin.image, devicePlugin.version),
    choice: {
      byDefault: stringsIn([devicePlugin.config.default])[0],
      fallbacks: ['empty'],
      path: ['spec', 'devicePlugin', 'config', 'default'],
    },
  };
}

const filesIn = oncePer(({ object: { data } }: Sourced): ConfigFile[] =>
  Object.entries(isRecord(data) ? data : {}).map(([name, text]) => {
    try {
      return {
        name,
        config:
          typeof text === 'string' ? parseDocuments(text, name, { onRepeatedKey: () => {} })[0]?.object : undefined,
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { name, syntaxError: error.message };
    }
  }),
);

function* faultsOf({ objects }: Cluster, isRefused: boolean): Iterable<Problem> {
  const reported = new Map<Sourced, Set<string>>();
  for (const use of usesIn(objects)) {
    const said = reported.get(use.configMap) ?? new Set();
    reported.set(use.configMap, said);
    for (const { name, config } of use.files) {
      for (const { path, value, fix } of configFaults(config, use).filter((fault) => fault.isRefused === isRefused)) {
        const setting = `${formatPath(path) || 'the whole file'} is ${value === undefined ? 'missing' : show(value)}`;
        const message = `In this file, ${setting}, ${isRefused ? "so NVIDIA's device plugin exits" : "and NVIDIA's device plugin ignores it"}.`;
        if (said.has(name + message)) continue;
        said.add(name + message);
        yield { at: use.configMap, related: [use.user], path: ['data', name], message, fix };
      }
    }
  }
}

export function* configRefused(cluster: Cluster): Iterable<Problem> {
  yield* faultsOf(cluster, true);
  for (const { user, daemon, configMap, files, choice } of usesIn(cluster.objects)) {
    for (const { name, syntaxError } of files) {
      const message = "NVIDIA's device plugin cannot read this file, and exits.";
      if (syntaxError) yield { at: configMap, related: [user], path: ['data', name], message, fix: syntaxError };
    }
    if (!choice) continue;
    const names = files.map(({ name }) => name);
    const place = { at: user, related: [configMap] };
    const where = describeSourced(configMap);
    const fix = `Use one of: ${names.join(', ')}.`;
    const { byDefault, fallbacks } = choice;
    const fallsBack = (way: string): boolean =>
      way === 'empty' || (way === 'named' && names.includes('default')) || (way === 'single' && names.length === 1);
    if (byDefault && !names.includes(byDefault)) {
      yield {
        ...place,
        path: choice.path,
        message: `Its default config is ${show(byDefault)}, which ${where} does not have.`,
        fix,
      };
    } else if (!byDefault && !fallbacks.some(fallsBack) && !getOwn(daemon?.pod.nodeSelector, CONFIG_LABEL)) {
      const message = `It has no default among the files of ${where}, so it fails on a node without the label ${CONFIG_LABEL}.`;
      yield { ...place, message, fix: 'Set defaultConfig, or name one of the files "default".' };
    }
    const pools = cluster.nodePools.filter(
      ({ labels }) => !daemon || mayShareNode(daemon.pod, { nodeSelector: labels }),
    );
    for (const label of new Set(pools.flatMap(({ labels }) => labels[CONFIG_LABEL] || []))) {
      if (!names.includes(label)) {
        yield {
          ...place,
          message: `Nodes have the label ${CONFIG_LABEL}=${label}, and ${where} has no such file.`,
          fix,
        };
      }
    }
  }
}

export function configIgnored(cluster: Cluster): Iterable<Problem> {
  return faultsOf(cluster, false);
}

export function* mps(cluster: Cluster): Iterable<Problem> {
  const { objects } = cluster;
  for (const { user, daemon, configMap, files } of usesIn(objects)) {
    const file = files.find(({ config }) => usesMps(config));
    if (!file) continue;
    const place = { at: user, related: [configMap] };
    const beside = (program: string): Daemon[] =>
      daemonsIn(objects, program).filter(({ pod }) => mayShareNode(pod, daemon!.pod));
    const cause = `Its config ${show(file.name)} shares GPUs by MPS`;
    const hasGfd = daemon ? beside(GFD_PROGRAM).length > 0 : isEnabled(user.object.spec.gfd, true);
    if (daemon && beside(MPS_PROGRAM).length === 0) {
      yield {
        ...place,
        message: `${cause}, and no MPS control daemon runs beside it.`,
        fix: "Add the daemon, as NvidiaDevicePlugin and NVIDIA's chart do.",
      };
    } else if (!hasGfd && !isLabelProvided(cluster, [MPS_LABEL])) {
      const message = `${cause}. The MPS daemon starts only on nodes with the label ${MPS_LABEL}, which GPU feature discovery sets, and that is off.`;
      yield {
        ...place,
        message,
        fix: `Turn on gfd, or give the nodes ${MPS_LABEL}=true and say so in their NodeTarget.`,
      };
    }
  }
}

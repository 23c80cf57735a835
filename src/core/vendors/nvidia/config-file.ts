import { DNS_SUBDOMAIN } from '../../kube/names';
import { compareVersions } from '../../operator/version-range';
import { nearest, show } from '../../util/errors';
import { getOwn, isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { ALLOCATION_POLICY_SINCE, MPS_SEVERAL_REQUESTS_SINCE } from './releases';

/** A setting of a config file at which the plugin exits, or which it passes over. */
export interface ConfigFault {
  readonly isRefused: boolean;
  readonly path: JsonPath;
  readonly value: Json;
  /** Sentences that give the cause, where the value does not show it, and the fix. */
  readonly fix: string;
}

/** What is known of the plugin that reads a file. */
export interface ConfigReader {
  /** Its variables, which beat the file's flags. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly version?: string;
}

export const MIG_STRATEGIES = ['none', 'single', 'mixed'];
export const LIST_STRATEGIES = ['envvar', 'volume-mounts', 'cdi-annotations', 'cdi-cri'];
export const ID_STRATEGIES = ['uuid', 'index'];
export const DISCOVERY_STRATEGIES = ['auto', 'nvml', 'tegra'];

const DOMAIN = 'nvidia.com/';
const LONGEST_RESOURCE = 63;
const MOST_MPS_REPLICAS = 48;
const DEVICE = /^(?:\d+(?::\d+)?|(?:GPU|MIG)-.+)$/;

/** A flag of the file: its type or its allowed values, and the variable that beats it. */
type Flag = readonly [type: 'flag' | 'text' | 'other' | readonly string[], variable?: string];

const FLAGS: Readonly<Record<string, Flag>> = {
  migStrategy: [MIG_STRATEGIES, 'MIG_STRATEGY'],
  failOnInitError: ['flag', 'FAIL_ON_INIT_ERROR'],
  mpsRoot: ['text', 'MPS_ROOT'],
  nvidiaDriverRoot: ['text', 'NVIDIA_DRIVER_ROOT'],
  nvidiaDevRoot: ['text', 'NVIDIA_DEV_ROOT'],
  gdrcopyEnabled: ['flag', 'GDRCOPY_ENABLED'],
  gdsEnabled: ['flag', 'GDS_ENABLED'],
  mofedEnabled: ['flag', 'MOFED_ENABLED'],
  useNodeFeatureAPI: ['flag'],
  deviceDiscoveryStrategy: [DISCOVERY_STRATEGIES, 'DEVICE_DISCOVERY_STRATEGY'],
};
const PLUGIN_FLAGS: Readonly<Record<string, Flag>> = {
  passDeviceSpecs: ['flag', 'PASS_DEVICE_SPECS'],
  deviceListStrategy: [LIST_STRATEGIES, 'DEVICE_LIST_STRATEGY'],
  deviceIDStrategy: [ID_STRATEGIES, 'DEVICE_ID_STRATEGY'],
  cdiAnnotationPrefix: ['text', 'CDI_ANNOTATION_PREFIX'],
  nvidiaCTKPath: ['text', 'NVIDIA_CDI_HOOK_PATH'],
  containerDriverRoot: ['text', 'CONTAINER_DRIVER_ROOT'],
  sharedDevicesAllocationPolicy: [['distributed', 'packed']],
};
const GFD_FLAGS: Readonly<Record<string, Flag>> = {
  oneshot: ['flag'],
  noTimestamp: ['flag'],
  sleepInterval: ['other'],
  outputFile: ['text'],
  machineTypeFile: ['text'],
};
const SHARING_KEYS = ['renameByDefault', 'failRequestsGreaterThanOne', 'resources'];

/** The keys of each map, to say where a misplaced one belongs. */
const KEYS: Readonly<Record<string, readonly string[]>> = {
  'the top level': ['version', 'flags', 'resources', 'sharing', 'imex'],
  flags: [...Object.keys(FLAGS), 'plugin', 'gfd'],
  'flags.plugin': Object.keys(PLUGIN_FLAGS),
  'flags.gfd': Object.keys(GFD_FLAGS),
  imex: ['channelIDs', 'required'],
  sharing: ['timeSlicing', 'mps'],
  'sharing.timeSlicing or sharing.mps': SHARING_KEYS,
  'an entry of resources': ['name', 'replicas', 'rename', 'devices'],
};

export function configFaults(config: Json, reader: ConfigReader = {}): ConfigFault[] {
  return new ConfigCheck(reader).run(config);
}

export function usesMps(config: Json): boolean {
  return isRecord(fieldOf(fieldOf(config, 'sharing'), 'mps'));
}

/** Go matches the fields of a struct in any case. */
function fieldOf(map: Json, key: string): Json {
  return isRecord(map)
    ? map[Object.keys(map).find((each) => each.toLowerCase() === key.toLowerCase()) ?? key]
    : undefined;
}

class ConfigCheck {
  private readonly faults: ConfigFault[] = [];

  constructor(private readonly reader: ConfigReader) {}

  public run(config: Json): ConfigFault[] {
    const { version, flags, resources, sharing, imex } = this.map([], config, 'the top level');
    if (version != null && version !== '' && version !== 'v1') this.refuse(['version'], version, 'Use "v1".');
    if (resources != null) this.ignore(['resources'], resources, 'Resources cannot be renamed yet. Remove it.');

    const general = this.map(['flags'], flags, 'flags');
    const plugin = this.map(['flags', 'plugin'], general.plugin, 'flags.plugin');
    this.flags(['flags'], general, FLAGS);
    this.flags(['flags', 'plugin'], plugin, PLUGIN_FLAGS);
    this.flags(['flags', 'gfd'], this.map(['flags', 'gfd'], general.gfd, 'flags.gfd'), GFD_FLAGS);
    if (plugin.sharedDevicesAllocationPolicy != null) {
      this.needs(
        ALLOCATION_POLICY_SINCE,
        ['flags', 'plugin', 'sharedDevicesAllocationPolicy'],
        plugin.sharedDevicesAllocationPolicy,
      );
    }

    const { channelIDs, required } = this.map(['imex'], imex, 'imex');
    this.flag(['imex', 'required'], required);
    if (
      channelIDs != null &&
      !(Array.isArray(channelIDs) && channelIDs.length <= 1 && channelIDs.every((id) => id === 0))
    ) {
      this.refuse(['imex', 'channelIDs'], channelIDs, 'Use [0] or [].');
    }
    this.sharing(sharing, this.reader.env?.MIG_STRATEGY ?? general.migStrategy);
    return this.faults;
  }

  private sharing(sharing: Json, migStrategy: Json): void {
    const { timeSlicing, mps } = this.map(['sharing'], sharing, 'sharing');
    if (timeSlicing !== undefined) this.replication('timeSlicing', timeSlicing, migStrategy);
    if (mps == null) return;
    this.replication('mps', mps, migStrategy);
    if (migStrategy === 'mixed') {
      this.refuse(
        ['sharing', 'mps'],
        mps,
        'MPS does not work with migStrategy mixed. Use timeSlicing, or another migStrategy.',
      );
    }
    if (timeSlicing != null) {
      this.ignore(['sharing', 'timeSlicing'], timeSlicing, 'mps takes its place. Keep one of the two.');
    }
    if (mps.failRequestsGreaterThanOne === false) {
      this.needs(MPS_SEVERAL_REQUESTS_SINCE, ['sharing', 'mps', 'failRequestsGreaterThanOne'], false);
    }
  }

  private replication(method: string, given: Json, migStrategy: Json): void {
    const path = ['sharing', method];
    const map = this.map(path, given, 'sharing.timeSlicing or sharing.mps', true);
    if (given !== null && !isRecord(given)) return;
    for (const key of ['renameByDefault', 'failRequestsGreaterThanOne']) this.flag([...path, key], map[key]);
    if (!Array.isArray(map.resources) || map.resources.length === 0) {
      return this.refuse([...path, 'resources'], map.resources, 'Give a list with at least one name and its replicas.');
    }
    const names = new Set<string>();
    map.resources.forEach((entry: Json, index: number) => {
      const at = (key: string): JsonPath => [...path, 'resources', index, key];
      const { name, replicas, rename, devices } = this.map(
        [...path, 'resources', index],
        entry,
        'an entry of resources',
        true,
      );
      if (!Number.isInteger(replicas) || replicas < 2) {
        this.refuse(at('replicas'), replicas, 'Use a whole number of 2 or more, with no quotes.');
      } else if (method === 'mps' && replicas > MOST_MPS_REPLICAS) {
        this.refuse(
          at('replicas'),
          replicas,
          `MPS serves at most ${MOST_MPS_REPLICAS} clients on a GPU. Use fewer, or timeSlicing.`,
        );
      }
      if (rename != null && this.resourceName(at('rename'), rename)) {
        this.ignore(at('rename'), rename, 'Remove it. renameByDefault adds ".shared" to the name.');
      }
      if (devices !== undefined && devices !== 'all') this.devices(at('devices'), devices);

      const resource = this.resourceName(at('name'), name);
      if (!resource) return;
      const isMig = resource.startsWith('mig-');
      if (isMig && method === 'mps') {
        this.refuse(at('name'), name, 'MPS does not work on a MIG device. Use timeSlicing.');
      } else if (isMig && migStrategy !== 'mixed') {
        this.ignore(at('name'), name, 'No device has this name unless migStrategy is mixed. Set that.');
      } else if (!isMig && resource !== 'gpu') {
        this.ignore(at('name'), name, `No device has this name. Use ${DOMAIN}gpu or ${DOMAIN}mig-<profile>.`);
      } else if (names.has(resource)) {
        this.ignore(at('name'), name, 'It is listed twice, and the larger count holds. Keep one entry.');
      }
      names.add(resource);
    });
  }

  private devices(path: JsonPath, devices: Json): void {
    const isList =
      Array.isArray(devices) && devices.every((device) => typeof device !== 'object' && DEVICE.test(device));
    const fix = 'Remove it: all GPUs of a node are shared alike. Give other nodes another config.';
    if (isList || (Number.isInteger(devices) && devices > 0)) this.ignore(path, devices, fix);
    else this.refuse(path, devices, fix);
  }

  /** The name without its domain, if the plugin takes it. */
  private resourceName(path: JsonPath, name: Json): string | undefined {
    const own = typeof name === 'string' && name.startsWith(DOMAIN) ? name.slice(DOMAIN.length) : name;
    if (typeof own !== 'string' || !DNS_SUBDOMAIN.accepts(own)) {
      const mended = typeof own === 'string' ? own.toLowerCase().replaceAll('+', '.') : '';
      const example = DOMAIN + (DNS_SUBDOMAIN.accepts(mended) ? mended : 'gpu');
      this.refuse(path, name, `Give a name under ${DOMAIN} in lower case, with "." for "+", such as "${example}".`);
    } else if (DOMAIN.length + own.length > LONGEST_RESOURCE) {
      this.refuse(path, name, `Use at most ${LONGEST_RESOURCE} characters, counting ${DOMAIN}.`);
    } else {
      return own;
    }
    return undefined;
  }

  private flags(path: JsonPath, given: JsonObject, flags: Readonly<Record<string, Flag>>): void {
    for (const [key, [type, variable]] of Object.entries(flags)) {
      const [at, value] = [[...path, key], given[key]];
      if (value == null || type === 'other') continue;
      const values: Json[] = type === LIST_STRATEGIES && Array.isArray(value) ? value : [value];
      const winner = variable && getOwn(this.reader.env, variable);
      if (type === 'flag' ? typeof value !== 'boolean' : values.some((each) => typeof each === 'object')) {
        this.refuse(at, value, type === 'flag' ? 'Use true or false, with no quotes.' : 'Give text.');
      } else if (winner !== undefined && winner !== values.join(',')) {
        this.ignore(
          at,
          value,
          `The plugin's variable ${variable} is ${show(winner)}, and wins on every node. Set only one of the two.`,
        );
      } else if (typeof type !== 'string' && !values.every((each) => type.includes(each))) {
        this.refuse(at, value, `Use ${type === LIST_STRATEGIES ? 'a list of' : 'one of'}: ${type.join(', ')}.`);
      }
    }
  }

  private flag(path: JsonPath, value: Json): void {
    if (value != null && typeof value !== 'boolean') this.refuse(path, value, 'Use true or false, with no quotes.');
  }

  /** The known fields of a map. The maps that the plugin decodes by hand need their keys in the exact case. */
  private map(path: JsonPath, value: Json, place: string, isExact = false): JsonObject {
    if (value != null && !isRecord(value)) this.refuse(path, value, 'Give a map.');
    const fields: JsonObject = {};
    for (const [key, field] of Object.entries(isRecord(value) ? value : {})) {
      const known = KEYS[place].find((each) => (isExact ? each === key : each.toLowerCase() === key.toLowerCase()));
      const home = Object.keys(KEYS)
        .reverse()
        .find((other) => KEYS[other].includes(key));
      if (known) fields[known] = field;
      else if (home) this.ignore([...path, key], field, `Move it to ${home}.`);
      else this.ignore([...path, key], field, `There is no such key; the nearest is ${nearest(key, KEYS[place])}.`);
    }
    return fields;
  }

  private needs(since: string, path: JsonPath, value: Json): void {
    const { version } = this.reader;
    if (version && compareVersions(version, since) < 0) {
      this.ignore(path, value, `It needs ${since}, and this is ${version}. Upgrade, or remove it.`);
    }
  }

  private refuse(path: JsonPath, value: Json, fix: string): void {
    this.faults.push({ isRefused: true, path, value, fix });
  }

  private ignore(path: JsonPath, value: Json, fix: string): void {
    this.faults.push({ isRefused: false, path, value, fix });
  }
}

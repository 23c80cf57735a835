import { lazyRules, runsOnNodes } from '../lazy-rules';
import { Vendor } from '../vendor';
import { DEVICE_CONFIG } from './releases';

const RULES = {
  'amd-operator-refused': "AMD's GPU Operator refuses a DeviceConfig as it stands.",
  'amd-plugin-conflict': "AMD's device plugin may share a node with the GPU Operator's own, or with its DRA driver.",
  'amd-node-labels': "AMD's device plugin selects a label that Node Feature Discovery, as it is set up, does not set.",
};

// Every synth loads this file, and few need the rest.
const images = (): typeof import('./images') => require('./images');

export const amd: Vendor = {
  name: 'AMD',
  images: {
    placesIn: (object, cluster) =>
      object.kind === 'DeviceConfig' && object.apiVersion?.startsWith?.('amd.com/')
        ? images().placesIn(object, cluster)
        : undefined,
    defaultsIn: (objects) => (objects.ofKind(DEVICE_CONFIG).length > 0 ? images().defaultsIn(objects) : []),
  },
  rules: lazyRules(
    (cluster) => cluster.objects.ofKind(DEVICE_CONFIG).length > 0 || runsOnNodes(cluster, /^amd-?gpu|rocm\//),
    RULES,
    () => (require('./rules') as typeof import('./rules')).CHECKS,
  ),
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};

import { runsOnNodes } from '../runs-on-nodes';
import { Vendor } from '../vendor';
import { DEVICE_CONFIG } from './releases';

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
  concerns: (objects) => objects.ofKind(DEVICE_CONFIG).length > 0 || runsOnNodes(objects, /^amd-?gpu|rocm\//),
  get rules() {
    return (require('./rules') as typeof import('./rules')).RULES;
  },
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};

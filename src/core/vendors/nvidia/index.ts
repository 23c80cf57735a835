import { ObjectSet } from '../../kube/object-set';
import { runsOnNodes } from '../runs-on-nodes';
import { Vendor } from '../vendor';
import { KINDS, mayRunOperator } from './names';

const hasResource = (objects: ObjectSet): boolean => KINDS.some((kind) => objects.ofKind(kind).length > 0);
// Every synth loads this file, and few need the rest.
const images = (): typeof import('./images') => require('./images');

export const nvidia: Vendor = {
  name: 'NVIDIA',
  clusterScopedKinds: KINDS,
  images: {
    placesIn(object, cluster) {
      if (typeof object.apiVersion !== 'string') return undefined;
      if (/^(?:nvidia|mellanox)\.com\//.test(object.apiVersion)) return images().operandPlaces(object);
      return mayRunOperator(object) ? images().variablePlaces(object, cluster) : undefined;
    },
    hiddenIn: (objects) => (hasResource(objects) ? images().unnamedOperands(objects) : []),
  },
  concerns: (objects) => hasResource(objects) || runsOnNodes(objects, /nvidia|k8s-device-plugin/),
  get rules() {
    return (require('./rules') as typeof import('./rules')).RULES;
  },
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};

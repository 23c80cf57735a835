import { ObjectSet } from '../../kube/object-set';
import { lazyRules, runsOnNodes } from '../lazy-rules';
import { Vendor } from '../vendor';
import { KINDS, mayRunOperator } from './names';

const RULES = {
  'nvidia-config-refused': "A config file of NVIDIA's device plugin makes it exit, or none is chosen for a node.",
  'nvidia-config-ignored': "A config file of NVIDIA's device plugin holds a setting that the plugin ignores.",
  'nvidia-node-labels':
    "NVIDIA's device plugin selects labels that nothing sets, or its feature discovery lacks Node Feature Discovery.",
  'nvidia-mps': "A config shares GPUs by MPS, and NVIDIA's MPS daemon is absent or will never start.",
  'nvidia-cdi-driver-root': "NVIDIA's device plugin lists devices by CDI, and does not mount the driver's root.",
  'nvidia-plugin-conflict':
    "NVIDIA's device plugin may share a node with the GPU Operator's own, or with a DRA driver.",
  'nvidia-operator-refused':
    "NVIDIA's GPU Operator refuses or ignores a ClusterPolicy, NVIDIADriver or GPUCluster as it stands.",
  'nvidia-dra-gates': "NVIDIA's DRA driver has feature gates that it refuses together.",
};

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
  rules: lazyRules(
    (cluster) => hasResource(cluster.objects) || runsOnNodes(cluster, /nvidia|k8s-device-plugin/),
    RULES,
    () => (require('./rules') as typeof import('./rules')).CHECKS,
  ),
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};

import { configIgnored, configRefused, mps } from './config';
import { operatorRefused } from './operator';
import { cdiDriverRoot, draGates, nodeLabels, pluginConflict } from './plugin';

export const CHECKS = {
  'nvidia-config-refused': configRefused,
  'nvidia-config-ignored': configIgnored,
  'nvidia-node-labels': nodeLabels,
  'nvidia-mps': mps,
  'nvidia-cdi-driver-root': cdiDriverRoot,
  'nvidia-plugin-conflict': pluginConflict,
  'nvidia-operator-refused': operatorRefused,
  'nvidia-dra-gates': draGates,
};

import { Rule } from '../../../check/rule';
import { configIgnored, configRefused, mps } from './config';
import { operatorRefused } from './operator';
import { cdiDriverRoot, draGates, nodeLabels, pluginConflict } from './plugin';

export const RULES: readonly Rule[] = [
  {
    id: 'nvidia-config-refused',
    severity: 'warning',
    summary: "A config file of NVIDIA's device plugin makes it exit, or none is chosen for a node.",
    check: configRefused,
  },
  {
    id: 'nvidia-config-ignored',
    severity: 'warning',
    summary: "A config file of NVIDIA's device plugin holds a setting that the plugin ignores.",
    check: configIgnored,
  },
  {
    id: 'nvidia-node-labels',
    severity: 'warning',
    summary:
      "NVIDIA's device plugin selects labels that nothing sets, or its feature discovery lacks Node Feature Discovery.",
    check: nodeLabels,
  },
  {
    id: 'nvidia-mps',
    severity: 'warning',
    summary: "A config shares GPUs by MPS, and NVIDIA's MPS daemon is absent or will never start.",
    check: mps,
  },
  {
    id: 'nvidia-cdi-driver-root',
    severity: 'warning',
    summary: "NVIDIA's device plugin lists devices by CDI, and does not mount the driver's root.",
    check: cdiDriverRoot,
  },
  {
    id: 'nvidia-plugin-conflict',
    severity: 'warning',
    summary: "NVIDIA's device plugin may share a node with the GPU Operator's own, or with a DRA driver.",
    check: pluginConflict,
  },
  {
    id: 'nvidia-operator-refused',
    severity: 'warning',
    summary: "NVIDIA's GPU Operator refuses or ignores a ClusterPolicy, NVIDIADriver or GPUCluster as it stands.",
    check: operatorRefused,
  },
  {
    id: 'nvidia-dra-gates',
    severity: 'warning',
    summary: "NVIDIA's DRA driver has feature gates that it refuses together.",
    check: draGates,
  },
];

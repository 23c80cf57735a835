import { Chart, Testing } from 'cdk8s';
import * as intel from '../../src/constructs/vendors/intel';
import { ObjectSet } from '../../src/core/kube/object-set';
import { containersOf, podTemplatesOf } from '../../src/core/kube/pods';
import { operands } from '../../src/core/vendors/intel/plugins';
import { newChart } from './synth';

export const INTEL_VERSIONS = [
  '0.27.1',
  '0.28.0',
  '0.29.0',
  '0.30.0',
  '0.31.1',
  '0.32.1',
  '0.34.1',
  '0.35.0',
  '0.36.0',
];

export const INTEL_PLUGINS: Record<string, new (scope: any, id: string, props: any) => intel.IntelDevicePlugin> = {
  dlb: intel.IntelDlbDevicePlugin,
  dsa: intel.IntelDsaDevicePlugin,
  fpga: intel.IntelFpgaDevicePlugin,
  gpu: intel.IntelGpuDevicePlugin,
  iaa: intel.IntelIaaDevicePlugin,
  npu: intel.IntelNpuDevicePlugin,
  qat: intel.IntelQatDevicePlugin,
  sgx: intel.IntelSgxDevicePlugin,
};

export function digest(digit: string) {
  return `sha256:${digit.repeat(64)}`;
}

/** A plugin's custom resource as plain data. */
export function resource(device: string, spec: object = {}, name = device): any {
  const kind = `${device[0].toUpperCase()}${device.slice(1)}DevicePlugin`;
  return { apiVersion: 'deviceplugin.intel.com/v1', kind, metadata: { name }, spec };
}

/** The objects of an `IntelOperator`, and of whatever `add` puts beside it. */
export function intelObjects(
  props: string | object,
  add?: (chart: Chart, operator: intel.IntelOperator) => unknown,
): any[] {
  const chart = newChart();
  const operator = new intel.IntelOperator(
    chart,
    'intel',
    typeof props === 'string' ? { version: props } : (props as any),
  );
  add?.(chart, operator);
  return Testing.synth(chart);
}

/** The operator's live container, in a Deployment or a CSV. */
export function managerOf(objects: any[]) {
  const pod = objects.flatMap(podTemplatesOf).find(({ name }) => name.endsWith('deviceplugins-controller-manager'));
  return pod!.template.spec.containers[0];
}

export function imageVariablesOf(objects: any[]): Record<string, string> {
  const env = managerOf(objects).env.filter(({ name }: any) => name.endsWith('_SHA'));
  return Object.fromEntries(env.map(({ name, value }: any) => [name, value]));
}

/** The props that say what a custom resource's spec says. */
export function propsOf({ metadata, spec = {} }: any) {
  const { allowIDs, denyIDs } = spec;
  const lists = { allowIDs: allowIDs?.split(','), denyIDs: denyIDs?.split(',') };
  return { name: metadata.name, annotations: metadata.annotations, ...spec, ...lists };
}

export function objectSetOf(objects: any[]) {
  return new ObjectSet(objects.map((object) => ({ object, origin: {} })));
}

/** The DaemonSets that the operator will make. */
export function operandsIn(objects: any[]): any[] {
  return operands(objectSetOf(objects)).map(({ workload }) => workload);
}

/** The images that the plugins' pods will pull, in either form, each pod's init image first. */
export function runningImages(objects: any[]): string[] {
  const daemonSets = [...operandsIn(objects), ...objects.filter(({ kind }) => kind === 'DaemonSet')];
  return daemonSets.flatMap(({ spec }) => containersOf(spec.template.spec)).map(({ image }) => image);
}

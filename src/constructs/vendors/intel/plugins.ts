import { Construct } from 'constructs';
import { IntelDevice } from './enums';
import { IntelDevicePlugin } from './plugin';
import {
  IntelDlbDevicePluginProps,
  IntelDsaDevicePluginProps,
  IntelFpgaDevicePluginProps,
  IntelGpuDevicePluginProps,
  IntelIaaDevicePluginProps,
  IntelNpuDevicePluginProps,
  IntelQatDevicePluginProps,
  IntelSgxDevicePluginProps,
} from './plugin-props';

/** Advertises GPUs, as `gpu.intel.com/i915` and `gpu.intel.com/xe`. */
export class IntelGpuDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelGpuDevicePluginProps) {
    super(scope, id, IntelDevice.GPU, props);
  }
}

/** Advertises QuickAssist virtual functions, as `qat.intel.com/<services>`. */
export class IntelQatDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelQatDevicePluginProps) {
    super(scope, id, IntelDevice.QAT, props);
  }
}

/** Advertises SGX devices, as `sgx.intel.com/enclave` and `sgx.intel.com/provision`. */
export class IntelSgxDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelSgxDevicePluginProps) {
    super(scope, id, IntelDevice.SGX, props);
  }
}

/** Advertises Data Streaming Accelerator work queues, as `dsa.intel.com/wq-user-dedicated` and `wq-user-shared`. */
export class IntelDsaDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelDsaDevicePluginProps) {
    super(scope, id, IntelDevice.DSA, props);
  }
}

/** Advertises In-Memory Analytics Accelerator work queues, as `iaa.intel.com/wq-user-dedicated` and `wq-user-shared`. */
export class IntelIaaDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelIaaDevicePluginProps) {
    super(scope, id, IntelDevice.IAA, props);
  }
}

/** Advertises Dynamic Load Balancers, as `dlb.intel.com/pf` and `dlb.intel.com/vf`. */
export class IntelDlbDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelDlbDevicePluginProps) {
    super(scope, id, IntelDevice.DLB, props);
  }
}

/** Advertises FPGA functions or regions, under `fpga.intel.com`. */
export class IntelFpgaDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelFpgaDevicePluginProps) {
    super(scope, id, IntelDevice.FPGA, props);
  }
}

/** Advertises NPUs, as `npu.intel.com/accel`. From release 0.34.1. */
export class IntelNpuDevicePlugin extends IntelDevicePlugin {
  constructor(scope: Construct, id: string, props: IntelNpuDevicePluginProps) {
    super(scope, id, IntelDevice.NPU, props);
  }
}

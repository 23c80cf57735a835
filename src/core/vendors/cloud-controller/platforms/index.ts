import { Platform } from '../platform';
import { AWS } from './aws';
import { AZURE, AZURE_STACK_HUB } from './azure';
import { GCP } from './gcp';
import { IBM_CLOUD, POWER_VS } from './ibm';
import { NUTANIX } from './nutanix';
import { OPEN_STACK } from './openstack';
import { VSPHERE } from './vsphere';

/** By the value of the `platform` prop. */
export const PLATFORMS: Readonly<Record<string, Platform>> = {
  AWS,
  Azure: AZURE,
  AzureStackHub: AZURE_STACK_HUB,
  GCP,
  IBMCloud: IBM_CLOUD,
  Nutanix: NUTANIX,
  OpenStack: OPEN_STACK,
  PowerVS: POWER_VS,
  VSphere: VSPHERE,
};

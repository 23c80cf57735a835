import { Rule } from '../../../check/rule';
import { deviceNotServed } from './device-not-served';
import { devicesFlag } from './devices-flag';
import { field } from './field';
import { imageNotBuilt } from './image-not-built';
import { imageOverridden } from './image-overridden';
import { imageVariable } from './image-variable';
import { noEffect } from './no-effect';
import { pluginsConflict } from './plugins-conflict';
import { serviceSelector } from './service-selector';
import { webhook } from './webhook';

export const rules: readonly Rule[] = [
  webhook,
  field,
  pluginsConflict,
  deviceNotServed,
  devicesFlag,
  imageVariable,
  imageOverridden,
  imageNotBuilt,
  noEffect,
  serviceSelector,
];

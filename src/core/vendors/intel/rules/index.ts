import { Rule } from '../../../check/rule';
import { imageNotBuilt, imageOverridden, imageVariable } from './images';
import { deviceNotServed, devicesFlag, serviceSelector } from './operator';
import { field, noEffect, pluginsConflict, webhook } from './plugins';

export const RULES: readonly Rule[] = [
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

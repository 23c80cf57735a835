import { imageNameOf } from '../../../core/image/reference';
import { InputError, propError } from '../../../core/util/errors';
import { JsonObject } from '../../../core/util/json';
import { Device, ImageSlot, imageSlotsOf, publishedImage } from '../../../core/vendors/intel/devices';
import {
  builtImage,
  IMAGE_VARIABLE,
  isSameImage,
  reconciledImage,
  variableOf,
  variableReadFor,
} from '../../../core/vendors/intel/image-variables';
import { describeSpan, has, Release } from '../../../core/vendors/intel/releases';
import { writtenImage } from '../../../core/vendors/intel/webhook';

/** An image that a plugin is to run. */
interface Claim {
  readonly where: string;
  readonly slot: ImageSlot;
  readonly image: string;
  /** Whether the operator will replace the resource's image with the variable's value. */
  readonly readsVariable: boolean;
}

interface Member {
  readonly where: string;
  readonly device: Device;
  readonly resourceManager: boolean;
  readonly claims: readonly Claim[];
}

/** The plugins of one operator. It refuses one that cannot live with the rest, and keeps `*_SHA` in step with them. */
export class PluginRoster {
  private readonly members: Member[] = [];
  /** The variables that the user set on the operator, which no plugin moves. */
  private readonly ownEnv = new Map<string, JsonObject>();

  constructor(
    private readonly operatorPath: string,
    private readonly release: Release,
    private readonly devices: readonly Device[],
  ) {}

  /**
   * Adds a plugin, and returns the image fields of its custom resource.
   *
   * @param images for each field in use, the user's image, or undefined for the default
   */
  public enrol(
    where: string,
    device: Device,
    spec: JsonObject,
    images: ReadonlyMap<string, string | undefined>,
  ): JsonObject {
    const resourceManager = Boolean(spec.resourceManager);
    this.checkRoom(where, device, resourceManager);
    const slots = imageSlotsOf(device, this.release).filter(({ field }) => images.has(field));
    const claims = slots.map((slot) => this.claim(where, slot, images.get(slot.field)));
    this.members.push({ where, device, resourceManager, claims });
    return Object.fromEntries(claims.map(({ slot, image }) => [slot.field, writtenImage(slot, this.release, image)]));
  }

  /** Notes variables that the user sets. Refuses one that would replace the image of a plugin that is already there. */
  public fixVariables(env: readonly JsonObject[]): void {
    for (const entry of env) {
      const overruled = this.claimsOn(entry.name).find(
        ({ image, readsVariable }) => readsVariable && image !== entry.value,
      );
      if (overruled) {
        const fix = `It governs the image of ${overruled.where}, which is already ${overruled.image}. Set it before adding that plugin.`;
        throw propError(this.operatorPath, entry.name, entry.value ?? entry.valueFrom, fix);
      }
      this.ownEnv.set(entry.name, entry);
    }
  }

  /** Moves each variable that still holds Intel's image to the image of its plugins. */
  public updateVariables(env: JsonObject[]): void {
    for (const variable of env.filter(({ name }) => !this.ownEnv.has(name))) {
      const claims = this.claimsOn(variable.name);
      const claim =
        claims.find(({ readsVariable }) => readsVariable) ??
        claims.find(({ slot, image }) => [slot.builtName, slot.demandedName].includes(imageNameOf(image)!));
      if (claim && variable.value === publishedImage(claim.slot, this.release.version)) variable.value = claim.image;
    }
  }

  private checkRoom(where: string, device: Device, resourceManager: boolean): void {
    const { release, operatorPath } = this;
    if (!this.devices.some(({ name }) => name === device.name)) {
      const listed = this.devices.map(({ name }) => name).join(', ');
      throw new InputError(
        `${where}: the operator ${operatorPath} serves only the devices ${listed}. Add "${device.name}" to its devices.`,
      );
    }
    const other = this.members.find((member) => member.device.name === device.name);
    if (other && !has(release, 'manyPerKind')) {
      throw new InputError(
        `${where}: release ${release.version} takes one ${device.kind}, and ${other.where} is that one. Keep one, or use release ${describeSpan('manyPerKind')}.`,
      );
    }
    if (other && other.resourceManager !== resourceManager) {
      const fix = `The webhook of ${release.version} wants the same value on every GPU plugin, and ${other.where} has the other. Set it on both or on neither.`;
      throw propError(where, 'resourceManager', resourceManager, fix);
    }
  }

  private claim(where: string, slot: ImageSlot, given: string | undefined): Claim {
    const variable = variableOf(slot);
    const own = has(this.release, 'imageVariables') ? this.ownEnv.get(variable) : undefined;
    const image = given === undefined && own?.value ? own.value : builtImage(slot, this.release, given);
    const written = writtenImage(slot, this.release, image);
    const read = variableReadFor(written, this.release);
    const refuse = (fix: string): InputError => propError(where, slot.field, image, fix);

    if (reconciledImage(written, this.release, new Map([[variable, image]])) !== image) {
      throw refuse(`The operator would raise this tag to ${this.release.minVersion}. Give a newer tag, or a digest.`);
    }
    if (read !== variable && IMAGE_VARIABLE.test(read ?? '')) {
      throw refuse(`The operator would replace an image of this name with its ${read}. Give it another name.`);
    }
    const claim = { where, slot, image, readsVariable: read === variable };
    if (!claim.readsVariable) return claim;
    if (own) {
      const isOff = !own.value && !own.valueFrom;
      if (isOff ? written === image : given === undefined || own.value === image) return claim;
      throw refuse(
        isOff
          ? `It can only reach the pods through ${variable}, which env on ${this.operatorPath} empties. Remove that entry.`
          : `The operator would replace it with ${variable}, which env on ${this.operatorPath} sets. Remove one of the two.`,
      );
    }
    const rival = this.claimsOn(variable).find(({ readsVariable }) => readsVariable);
    if (!rival) return claim;
    if (isSameImage(rival.image, image)) return { ...claim, image: rival.image };
    throw refuse(
      `${rival.where} runs ${rival.image}, and the operator gives both the one image in ${variable}. Give both the same image, or turn that variable off with env: [{ name: '${variable}', value: '' }] on ${this.operatorPath}.`,
    );
  }

  private claimsOn(variable: string): Claim[] {
    return this.members.flatMap(({ claims }) => claims).filter(({ slot }) => variableOf(slot) === variable);
  }
}

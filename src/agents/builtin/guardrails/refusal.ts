/** A call that will not be carried out. The message goes to the model, and says what to do instead. */
export class Refusal extends Error {
  override name = 'Refusal';
}

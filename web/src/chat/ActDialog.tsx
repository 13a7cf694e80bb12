import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Act, Field, Hint, Perform } from "../api.gen";
import { Whole } from "../record/Value";
import { Dialog } from "../ui/Dialog";
import { Fold } from "../ui/Fold";

interface Props {
  acts: Act[];
  hints: Hint[];
  onPerform: (act: Perform) => Promise<void>;
  onClose: () => void;
}

/** Lets the person do what only the world can, such as answer a question or decide an approval. */
export function ActDialog({ acts, hints, onPerform, onClose }: Props): JSX.Element {
  const [name, setName] = useState(acts[0]?.name ?? "");
  const [fields, setFields] = useState<Record<string, string>>({});
  const act = acts.find((other) => other.name === name);
  const choose = (next: string): void => {
    setName(next);
    setFields({});
  };
  return (
    <Dialog
      title="Act as the world"
      action="Perform"
      onConfirm={() => onPerform({ act: name, fields })}
      onClose={onClose}
    >
      <label class="field">
        <span>Act</span>
        <select name="act" value={name} onChange={(event) => choose(event.currentTarget.value)}>
          {acts.map((other) => (
            <option key={other.name} value={other.name}>
              {other.name}
            </option>
          ))}
        </select>
      </label>
      <p class="faint">{act?.description}</p>
      {act?.fields.map((field) => (
        <Input
          key={`${name} ${field.name}`}
          field={field}
          ids={hints.find((hint) => hint.field === field.name)?.ids}
          onInput={(text) => setFields((was) => ({ ...was, [field.name]: text }))}
        />
      ))}
      {act && (
        <Fold class="quiet" summary="Schema">
          <Whole of={act.schema} />
        </Fold>
      )}
    </Dialog>
  );
}

interface InputProps {
  field: Field;
  /** What the world has that would fit. Anything else may be typed too. */
  ids: string[] | undefined;
  onInput: (text: string) => void;
}

function Input({ field, ids, onInput }: InputProps): JSX.Element {
  const { name, description, type, required, options } = field;
  const id = `field-${name}`;
  const shared = {
    id,
    required,
    autocomplete: "off",
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>
        <code>{name}</code>{" "}
        <span class="faint">
          {type === "json" ? "JSON" : type}
          {required ? ", required" : ""}
        </span>
      </label>
      {options.length > 0 ? (
        <select {...shared}>
          {["", ...options].map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      ) : ids ? (
        <>
          <input {...shared} type="text" list={`${id}-ids`} placeholder={`such as ${ids.at(-1)}`} spellcheck={false} />
          <datalist id={`${id}-ids`}>
            {ids.map((known) => (
              <option key={known} value={known} />
            ))}
          </datalist>
        </>
      ) : (
        <textarea {...shared} rows={type === "json" ? 3 : 1} spellcheck={false} />
      )}
      {description && <span class="faint">{description}</span>}
    </div>
  );
}

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Question, QuestionItem } from "../api.gen";
import { Dialog } from "../ui/Dialog";
import { plain, Text } from "../ui/Text";

interface Props {
  question: Question;
  onAnswer: (answer: Answer) => Promise<void>;
  onClose: () => void;
}

/** Lets the person answer one of the world's questions. */
export function AnswerDialog({ question, onAnswer, onClose }: Props): JSX.Element {
  const [answer, setAnswer] = useState<Answer>({
    question: question.id,
    rejected: false,
    reason: "",
    ticked: [],
    texts: {},
  });
  const enter = (change: Partial<Answer>): void => setAnswer((was) => ({ ...was, ...change }));
  const choice = (rejects: boolean, label: string): JSX.Element => (
    <label class="agent-choice">
      <input
        type="radio"
        name="decision"
        value={rejects ? "no" : "yes"}
        checked={answer.rejected === rejects}
        onChange={() => enter({ rejected: rejects })}
      />
      {label}
    </label>
  );
  return (
    <Dialog title={plain(question.title)} action="Answer" onConfirm={() => onAnswer(answer)} onClose={onClose}>
      {plain(question.prompt) !== plain(question.title) && (
        <p class="prose">
          <Text of={question.prompt} />
        </p>
      )}
      {question.items.length > 0 && (
        <fieldset class="request-items" disabled={answer.rejected} aria-label="What is asked">
          {question.items.map((item) => (
            <Item
              key={item.id}
              item={item}
              onTick={(on) =>
                enter({ ticked: on ? [...answer.ticked, item.id] : answer.ticked.filter((id) => id !== item.id) })
              }
              onText={(text) => enter({ texts: { ...answer.texts, [item.id]: text } })}
            />
          ))}
        </fieldset>
      )}
      <div class="rows" role="radiogroup" aria-label="Decision">
        {choice(false, question.accept)}
        {choice(true, "Reject the request")}
      </div>
      {(answer.rejected || question.items.length === 0) && (
        <label class="field">
          <span>Reason (optional)</span>
          <input type="text" value={answer.reason} onInput={(e) => enter({ reason: e.currentTarget.value })} />
        </label>
      )}
    </Dialog>
  );
}

interface ItemProps {
  item: QuestionItem;
  onTick: (ticked: boolean) => void;
  onText: (text: string) => void;
}

function Item({ item, onTick, onText }: ItemProps): JSX.Element {
  const onInput = (event: { currentTarget: HTMLInputElement }): void => onText(event.currentTarget.value);
  if (!item.tick) {
    return (
      <label class="field">
        <span class="prose">
          <Text of={item.label} />
        </span>
        <input type="text" onInput={onInput} />
      </label>
    );
  }
  return (
    <div class="field">
      <label class="request-item prose">
        <input type="checkbox" value={item.id} onChange={(event) => onTick(event.currentTarget.checked)} />
        <Text of={item.label} />
      </label>
      {item.text && (
        <input type="text" placeholder="Reason" aria-label={`Reason for ${plain(item.label)}`} onInput={onInput} />
      )}
    </div>
  );
}

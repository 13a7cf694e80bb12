import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Question } from "../api.gen";
import { Icon } from "../ui/Icon";
import { Text } from "../ui/Text";
import { AnswerDialog } from "./AnswerDialog";
import type { Conversation } from "./useChat";

/** The world's questions that wait for the person, each with the way to answer it. */
export function Questions({ of, talk }: { of: Question[]; talk: Conversation }): JSX.Element {
  const [answering, setAnswering] = useState<Question>();
  const idle = talk.state === "settled";
  return (
    <>
      {of.map((question) => (
        <div key={question.id} class="card request">
          <Icon name="world" />
          <p class="grow prose">
            <span class="faint">Waiting for an answer · {question.id}</span>
            <strong>
              <Text of={question.title} />
            </strong>
          </p>
          <button type="button" class="button" aria-disabled={!idle} onClick={() => idle && setAnswering(question)}>
            Answer
          </button>
        </div>
      ))}
      {answering && (
        <AnswerDialog question={answering} onAnswer={talk.answer} onClose={() => setAnswering(undefined)} />
      )}
    </>
  );
}

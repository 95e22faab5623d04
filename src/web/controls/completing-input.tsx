import { useCombobox } from "downshift";
import { Tag } from "lucide-react";
import type { ComponentProps, KeyboardEvent } from "react";
import type { NamedKeyword } from "../../index.ts";
import { numeral } from "../../numbers.ts";
import { keywordText } from "../wording.ts";
import { KeywordName } from "./chip.tsx";
import { useCompletions } from "./use-completions.ts";

interface Props extends Pick<ComponentProps<"input">, "ref" | "placeholder" | "maxLength" | "onBlur"> {
  label: string;
  text: string;
  upward?: boolean;
  onText(text: string): void;
  onPick(keyword: NamedKeyword): void;
  /** Enter, with no completion chosen. */
  onSubmit(): void;
  /** What other keys do while no completions are showing. */
  keys: Record<string, () => void>;
}

/** A text field that offers the collection's keywords. None is taken unless it is chosen. */
export function CompletingInput({ label, text, upward, onText, onPick, onSubmit, keys, ...input }: Props) {
  const items = useCompletions(text);
  const { isOpen, highlightedIndex, closeMenu, getInputProps, getMenuProps, getItemProps } = useCombobox({
    items,
    inputValue: text,
    selectedItem: null,
    itemToString: () => "",
    // Leaving the field would otherwise take whichever completion is highlighted.
    stateReducer: (_, { type, changes }) =>
      type === useCombobox.stateChangeTypes.InputBlur ? { ...changes, selectedItem: null } : changes,
    onSelectedItemChange: ({ selectedItem }) => selectedItem && onPick(selectedItem),
  });
  const showing = isOpen && items.length > 0;
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const submits = event.key === "Enter" && !(showing && items[highlightedIndex]);
    const action = submits ? onSubmit : !showing && keys[event.key];
    if (!action) return;
    Object.assign(event.nativeEvent, { preventDownshiftDefault: true });
    event.preventDefault();
    closeMenu();
    action();
  }
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }) => onText(currentTarget.value);
  return (
    <div className="completing">
      <input
        {...getInputProps({ ...input, onKeyDown, onChange, "aria-label": label, "aria-expanded": showing })}
        spellCheck={false}
        autoCapitalize="off"
      />
      <ul
        {...getMenuProps({ "aria-label": "Keywords" })}
        className={`menu ${upward ? "upward" : ""}`}
        hidden={!showing}
      >
        {showing &&
          items.map((item, index) => (
            <li
              key={keywordText(item)}
              {...getItemProps({ item, index })}
              className={index === highlightedIndex ? "highlighted" : ""}
            >
              <Tag />
              <KeywordName keyword={item} />
              <small>{numeral(item.pictures)}</small>
            </li>
          ))}
      </ul>
    </div>
  );
}

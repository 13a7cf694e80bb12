"""Python's arithmetic, which tau-bench gets from eval."""

load("common.star", "error", "printed", "text")

# "neg" and "pos" are the signs, which bind less tightly than a power on their right.
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "neg": 3, "pos": 3, "**": 4}
SIGNS = {"-": "neg", "+": "pos"}
INFINITY = float("inf")

def invalid(message):
    error("invalid_expression", message)

def syntax_error(message = "invalid syntax"):
    invalid(message + " (<string>, line 1)")

def number(word):
    if word == "." or word.count(".") > 1:
        syntax_error()
    if "." in word:
        return float(word) if len(word.split(".")[0].lstrip("0")) < 309 else INFINITY
    if word[0] == "0" and word.strip("0"):
        syntax_error("leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
    return int(word, 10)

def tokens(expression):
    found, at = [], 0
    while at < len(expression):
        end = at
        while end < len(expression) and expression[end] in "0123456789.":
            end += 1
        if end > at:
            found.append(number(expression[at:end]))
        else:
            end += 2 if expression[at:at + 2] in ("**", "//") else 1
            if expression[at] != " ":
                found.append(expression[at:end])
        at = end
    return found

def postfix(expression):
    """Reads all of it before any is worked out, since a mistake of syntax comes first."""
    out, waiting, wants_operand = [], [], True
    for token in tokens(expression):
        if wants_operand:
            if type(token) != "string":
                out.append(token)
                wants_operand = False
            elif token == "(" or token in SIGNS:
                waiting.append(SIGNS.get(token, token))
            else:
                syntax_error()
        elif token == ")":
            while waiting and waiting[-1] != "(":
                out.append(waiting.pop())
            if not waiting:
                syntax_error("unmatched ')'")
            waiting.pop()
        elif token in PRECEDENCE:
            while token != "**" and waiting and PRECEDENCE.get(waiting[-1], 0) >= PRECEDENCE[token]:
                out.append(waiting.pop())
            waiting.append(token)
            wants_operand = True
        else:
            syntax_error()
    if "(" in waiting:
        syntax_error("'(' was never closed")
    if wants_operand:
        syntax_error()
    return out + waiting[::-1]

def real(x):
    if type(x) == "int" and len(str(abs(x))) > 308:
        invalid("int too large to convert to float")
    return float(x)

def power(x, y):
    if type(x) == "int" and type(y) == "int" and y >= 0:
        # Python would go on for hours.
        if abs(x) > 1 and len(str(abs(x))) * y > 10000:
            invalid("int too large to convert to float")
        result = 1
        while y:
            result, x, y = result * x if y % 2 else result, x * x, y // 2
        return result
    x, y = real(x), real(y)
    if x == 0 and y < 0:
        invalid("0.0 cannot be raised to a negative power")
    if x < 0 and math.mod(y, 1) != 0:
        invalid("float() argument must be a string or a real number, not 'complex'")
    result = math.pow(x, y)
    if abs(result) == INFINITY:
        invalid("(34, 'Numerical result out of range')")
    return result

def floor_divide(x, y):
    """Goes by the exact remainder, so that 1 // 0.1 is 9."""
    rest = math.mod(x, y)
    whole = math.round((x - rest) / y) - (1 if rest != 0 and (rest < 0) != (y < 0) else 0)
    return whole or math.copysign(0, x / y)

def apply(operator, x, y):
    if operator == "**":
        return power(x, y)
    integers = type(x) == "int" and type(y) == "int"
    if operator == "/" and y == 0:
        invalid("division by zero" if integers else "float division by zero")
    if operator == "//" and y == 0:
        invalid("integer division or modulo by zero" if integers else "float floor division by zero")
    if operator == "/" or not integers:
        x, y = real(x), real(y)
    if operator == "//":
        return x // y if integers else floor_divide(x, y)
    if operator == "/":
        return x / y
    if operator == "*":
        return x * y
    return x + y if operator == "+" else x - y

def evaluate(expression):
    stack = []
    for item in postfix(expression):
        if type(item) != "string":
            stack.append(item)
        elif item == "neg":
            stack[-1] = -stack[-1]
        elif item != "pos":
            right = stack.pop()
            stack[-1] = apply(item, stack[-1], right)
    return real(stack[0])

def calculator(bad_characters):
    def calculate(db, expression):
        """Work out an arithmetic expression, to two decimal places."""
        if not matches(r"\A[0-9+\-*/(). ]*\z", expression):
            invalid(bad_characters)
        return printed(round(evaluate(expression), 2)).removeprefix("+")

    return tool(calculate, args = {"expression": text("Numbers, + - * /, parentheses and spaces, such as '2 * (3 + 4)'.")}, read_only = True)

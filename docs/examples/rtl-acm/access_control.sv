// FESSD's access-control memory: the registers, the comparator, the gate before the cells, and the sequencer that
// changes the code. The non-volatile cells are a hard macro outside.
module access_control (
    input logic clk,
    input logic reset,
    input logic [7:0] tries,  // Wrong codes that are judged in one power cycle
    input logic link_lost,
    input logic force_match,  // For fault injection only

    // The registers of firmware/abi/ssd.h, as words of 64 bits
    input logic register_write,
    input logic [1:0] register_index,
    input logic [7:0] register_strobes,
    input logic [63:0] register_in,
    output logic [63:0] register_out,

    // A word on its way to or from the cells
    input logic [63:0] word_in,
    output logic [63:0] word_out,
    output logic open,

    // The cells of the code: two copies and a selector, so that one atomic write changes it. They carry `operation`
    // out if `enable` is high when its time is up, and then raise `done` for a cycle.
    input logic [127:0] code_copy0, code_copy1,
    input logic code_selector,
    output logic [1:0] operation,
    output logic [127:0] new_code,
    output logic enable,
    input logic done
);
  typedef enum logic [1:0] {IDLE, WIPE, WRITE_OTHER_COPY, FLIP_SELECTOR} state_t;
  localparam logic [1:0] STATUS = 0, COMMAND = 1;
  localparam logic [63:0] PRESENT = 1, LOCK = 2, CHANGE = 3, ERASE = 4;
  localparam logic [127:0] FACTORY_CODE = '0;

  state_t state;
  logic [127:0] operand, presented;
  logic [7:0] failures;
  logic has_presented, matched, refused, erasing;

  wire [127:0] code = code_selector ? code_copy1 : code_copy0;
  wire busy = state != IDLE;
  wire may_change = !busy && matched && operand != FACTORY_CODE;

  assign open = matched;
  assign word_out = matched ? word_in : '0;
  assign operation = state;
  // A glitch must outlast a whole change of the code, and not only its command.
  assign enable = erasing || matched;
  assign register_out = register_index != STATUS ? '0
      : {48'b0, tries - failures, 4'b0, refused, busy, code == FACTORY_CODE, matched};

  always_ff @(posedge clk) begin
    // Compared afresh in each cycle, so a glitch heals.
    matched <= force_match || (has_presented && presented == code);

    if (done) begin
      if (!enable) refused <= 1;
      else if (state == FLIP_SELECTOR) presented <= new_code;
      state <= !enable || state == FLIP_SELECTOR ? IDLE : state.next();
    end

    if (register_write && register_index > COMMAND) begin
      for (int lane = 0; lane < 8; lane++)
        if (register_strobes[lane]) operand[64*register_index[0]+8*lane+:8] <= register_in[8*lane+:8];
    end

    if (register_write && register_index == COMMAND) begin
      operand <= '0;
      refused <= register_in == CHANGE && !may_change;
      if (register_in == LOCK) begin
        has_presented <= 0;
      end else if (register_in == PRESENT && !busy) begin
        // All 128 bits are judged at once, so a guess cannot be improved word by word.
        presented <= operand;
        has_presented <= failures != tries;
        if (failures != tries && operand != code) failures <= failures + 1;
      end else if (register_in == CHANGE && may_change) begin
        {state, erasing, new_code} <= {WRITE_OTHER_COPY, 1'b0, operand};
      end else if (register_in == ERASE && !busy) begin
        // The cells go first: no instant has the old data under the factory's code.
        {state, erasing, new_code} <= {WIPE, 1'b1, FACTORY_CODE};
        has_presented <= 0;
      end
    end

    if (link_lost) has_presented <= 0;
    if (reset) begin
      state <= IDLE;
      {operand, presented, new_code, failures, has_presented, matched, refused, erasing} <= '0;
    end
  end
endmodule

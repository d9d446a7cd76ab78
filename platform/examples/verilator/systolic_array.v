// A weight-stationary systolic array of int8 multipliers with 32-bit sums. Weights shift in from
// the top, activations move right and sums move down.
module systolic_array #(
    parameter ROWS = 8,
    parameter COLS = 8
) (
    input clk,
    input load,  // `weights` enters the top row and pushes the others down
    input [8*COLS-1:0] weights,
    input valid,  // `activations` holds a row to multiply
    input [8*ROWS-1:0] activations,
    output [32*COLS-1:0] sums,
    output [COLS-1:0] sums_valid  // each column's sum leaves a cycle after its left neighbour's
);
  // What enters each cell from the left and from above.
  wire signed [7:0] activation[0:ROWS-1][0:COLS];
  wire signed [7:0] weight[0:ROWS][0:COLS-1];
  wire signed [31:0] sum[0:ROWS][0:COLS-1];

  // Bit d is set while the cells with row + column = d hold a valid sum.
  reg [ROWS+COLS-2:0] wavefront = 0;
  always @(posedge clk) wavefront <= {wavefront[ROWS+COLS-3:0], valid};
  assign sums_valid = wavefront[ROWS+COLS-2:ROWS-1];

  genvar r, c;
  generate
    // Row r's activation waits r cycles for the sum from above.
    for (r = 0; r < ROWS; r = r + 1) begin : skew
      wire [7:0] delayed[0:r];
      assign delayed[0] = activations[8*r+:8];
      for (c = 0; c < r; c = c + 1) begin : stage
        reg [7:0] held;
        always @(posedge clk) held <= delayed[c];
        assign delayed[c+1] = held;
      end
      assign activation[r][0] = delayed[r];
    end

    for (c = 0; c < COLS; c = c + 1) begin : column
      assign weight[0][c] = weights[8*c+:8];
      assign sum[0][c] = 0;
      assign sums[32*c+:32] = sum[ROWS][c];

      for (r = 0; r < ROWS; r = r + 1) begin : row
        reg signed [7:0] held_weight, held_activation;
        reg signed [31:0] held_sum;
        always @(posedge clk) begin
          if (load) held_weight <= weight[r][c];
          held_activation <= activation[r][c];
          held_sum <= sum[r][c] + activation[r][c] * held_weight;
        end
        assign weight[r+1][c] = held_weight;
        assign activation[r][c+1] = held_activation;
        assign sum[r+1][c] = held_sum;
      end
    end
  endgenerate
endmodule

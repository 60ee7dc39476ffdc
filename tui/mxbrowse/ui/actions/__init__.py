"""What keys and clicks do. An action is a function of the `Desk`; `dispatch` has the table of them."""

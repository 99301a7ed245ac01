"""XGBoost-CNN-BiLSTM."""

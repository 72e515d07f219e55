<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui">
  <ribbon>
    <tabs>
      <tab id="xlnn_tab" label="xlnn">
        <group id="xlnn_training" label="Train">
          <splitButton id="xlnn_new_split" size="large">
            <button id="xlnn_new" tag="new" label="New network" imageMso="TableInsert" onAction="XlnnPress"
              supertip="Write a setup sheet for the table around the selection. The arrow offers presets."/>
            <menu id="xlnn_presets"><!-- presets --></menu>
          </splitButton>
          <button id="xlnn_train" tag="train" label="Train" size="large" imageMso="MacroPlay" onAction="XlnnPress"
            supertip="Train what the setup sheet describes, from the start. You can keep working; progress shows in the status bar."/>
          <button id="xlnn_continue" tag="continue" label="Continue" imageMso="Repeat" onAction="XlnnPress"
            supertip="Train the saved model further."/>
          <button id="xlnn_stop" tag="stop" label="Stop" imageMso="CancelRequest" onAction="XlnnPress"
            supertip="Stop training, and keep the best weights so far."/>
          <button id="xlnn_results" tag="results" label="Results" imageMso="Paste" onAction="XlnnPress"
            supertip="Fetch results that could not be delivered, because their workbook was closed, renamed or protected."/>
        </group>
        <group id="xlnn_using" label="Use">
          <button id="xlnn_predict" tag="predict" label="Predict" size="large" imageMso="CalculateNow" onAction="XlnnPress"
            supertip="Write answers in empty cells beside the selected rows. With one cell selected, answer its whole table."/>
          <button id="xlnn_forecast" tag="forecast" label="Forecast" size="large" imageMso="ChartTrendline" onAction="XlnnPress"
            supertip="Forecast a column of the table around the selection, with an 80% band, a chart and a backtest."/>
          <splitButton id="xlnn_publish_split" size="large">
            <button id="xlnn_publish" tag="publish" label="Publish" imageMso="FunctionWizard" onAction="XlnnPress"
              supertip="Add a calculator sheet of plain formulas, which works with nothing installed."/>
            <menu id="xlnn_publishing">
              <button id="xlnn_publish_rows" tag="publish_rows" label="Calculator with these rows" imageMso="TableInsert" onAction="XlnnPress"
                supertip="Add a calculator, filled in with the table around the selection."/>
              <button id="xlnn_publish_lambda" tag="publish_lambda" label="Calculator and LAMBDA" imageMso="NameManager" onAction="XlnnPress"
                supertip="Add a calculator, and one named function for Excel 365."/>
              <button id="xlnn_publish_share" tag="publish_share" label="Share copy" imageMso="FileSaveAs" onAction="XlnnPress"
                supertip="Save a new workbook that holds the model and its calculator, and none of your rows."/>
              <button id="xlnn_publish_trace" tag="publish_trace" label="Trace sheet" imageMso="TracePrecedents" onAction="XlnnPress"
                supertip="Show one step of backpropagation in a small dense network, as live formulas."/>
              <button id="xlnn_publish_drawing" tag="publish_drawing" label="Drawing sheet" imageMso="FormatPainter" onAction="XlnnPress"
                supertip="Add a grid to draw in, which a model of images reads as you draw."/>
            </menu>
          </splitButton>
        </group>
        <group id="xlnn_models" label="Models">
          <button id="xlnn_save" tag="save" label="Save" imageMso="FileSave" onAction="XlnnPress"
            supertip="Turn the selected model, spilled by NN_TRAIN or NN_BUILD, into a model sheet."/>
          <button id="xlnn_import" tag="import" label="Import" imageMso="ImportTextFile" onAction="XlnnPress"
            supertip="Make a model sheet from the VBA toolbox's .nn, .rnn or .cnn file."/>
          <button id="xlnn_delete" tag="delete" label="Delete" imageMso="Delete" onAction="XlnnPress"
            supertip="Delete a model and its report. Its setup sheet stays."/>
        </group>
        <group id="xlnn_helping" label="Help">
          <button id="xlnn_examples" tag="examples" label="Examples" size="large" imageMso="FileOpen" onAction="XlnnPress"
            supertip="Open an example workbook. The first time, they are trained and saved in your Documents folder."/>
          <button id="xlnn_why" tag="why" label="Why" imageMso="ErrorChecking" onAction="XlnnPress"
            supertip="Say why the selected cell's NN_ formula gives an error."/>
          <button id="xlnn_relink" tag="relink" label="Relink" imageMso="HyperlinkInsert" onAction="XlnnPress"
            supertip="Repair NN_ formulas that point to the add-in on another computer."/>
          <button id="xlnn_help" tag="help" label="Help" imageMso="Help" onAction="XlnnPress"
            supertip="Open a sheet that explains each button and function."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
